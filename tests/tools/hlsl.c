/* Compiles HLSL with Microsoft's compilers, which come as DLLs with no command. It is built with MinGW and run in Wine:
 *
 *     hlsl.exe fxc|2018|2021 PROFILE ENTRY FILE
 *
 * A year picks DXC, with that version of the language. It prints the compiler's messages, and then its seconds of CPU time. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <d3dcompiler.h>

/* MinGW has no dxcapi.h, so these are the few parts of it that are used. */
struct source {
    const void *text;
    size_t size;
    UINT encoding;
};
static const GUID DXC_COMPILER = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID OPERATION_RESULT = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};
enum { COMPILE = 3, GET_STATUS = 3, GET_ERROR_BUFFER = 5 };
#define METHOD(object, slot, ...) ((HRESULT(WINAPI *)(void *, __VA_ARGS__))(*(void ***)(object))[slot])

static void *function(const char *library, const char *name) {
    void *found = (void *)GetProcAddress(LoadLibraryA(library), name);
    if (!found) {
        printf("cannot load %s\n", library);
        exit(2);
    }
    return found;
}

/* With the flags that wgpu gives it. */
static HRESULT fxc(struct source source, const char *profile, const char *entry, ID3DBlob **messages) {
    pD3DCompile compile = function("d3dcompiler_47.dll", "D3DCompile");
    ID3DBlob *code = NULL;
    return compile(source.text, source.size, "a", NULL, NULL, entry, profile, D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, messages);
}

static HRESULT dxc(struct source source, char **arguments, ID3DBlob **messages) {
    HRESULT(WINAPI * create)(const GUID *, const GUID *, void **) = function("dxcompiler.dll", "DxcCreateInstance");
    wchar_t wide[3][64];
    for (int n = 0; n < 3; n++) {
        mbstowcs(wide[n], arguments[n], 64);
    }
    const wchar_t *options[] = {L"-HV", wide[0], L"-T", wide[1], L"-E", wide[2]};
    void *compiler = NULL, *result = NULL;
    HRESULT status = create(&DXC_COMPILER, &COMPILER_3, &compiler);
    if (SUCCEEDED(status)) {
        status = METHOD(compiler, COMPILE, void *, void *, UINT, void *, const GUID *, void **)(
            compiler, &source, options, 6, NULL, &OPERATION_RESULT, &result);
    }
    if (SUCCEEDED(status)) {
        METHOD(result, GET_STATUS, HRESULT *)(result, &status);
        METHOD(result, GET_ERROR_BUFFER, ID3DBlob **)(result, messages);
    }
    return status;
}

int main(int count, char **arguments) {
    static char text[1 << 24];
    FILE *file = count == 5 ? fopen(arguments[4], "rb") : NULL;
    if (!file) {
        puts("usage: hlsl.exe fxc|2018|2021 PROFILE ENTRY FILE");
        return 2;
    }
    struct source source = {text, fread(text, 1, sizeof text, file), CP_UTF8};
    fclose(file);

    ID3DBlob *messages = NULL;
    HRESULT status = strcmp(arguments[1], "fxc") ? dxc(source, arguments + 1, &messages)
                                                 : fxc(source, arguments[2], arguments[3], &messages);
    if (messages) {
        printf("%.*s", (int)messages->lpVtbl->GetBufferSize(messages), (char *)messages->lpVtbl->GetBufferPointer(messages));
    }
    FILETIME created, ended, kernel, user;
    GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
    printf("\n%.2f\n", ((double)user.dwHighDateTime * 4294967296.0 + user.dwLowDateTime) * 1e-7);
    return FAILED(status);
}
