/* What Rust's standard library for MSVC expects of Microsoft's C runtime, and MinGW's lacks. With this, the Windows build
 * links on Linux. */

int _fltused = 1;

/* `type_info`'s vtable, whose address alone is used, to tell a Rust panic from other exceptions. */
__asm__(".data\n.globl \"??_7type_info@@6B@\"\n\"??_7type_info@@6B@\": .quad 0\n");

/* The same probe of the stack under MinGW's name. */
__asm__(".text\n.globl __chkstk\n__chkstk: jmp ___chkstk_ms\n");
