//! The `noisekiln` command.

fn main() -> std::process::ExitCode {
    quieten_mesa();
    noisekiln::run_command(std::env::args_os()).into()
}

/// Mesa's device-select layer only reorders adapters, which we rank ourselves. On a machine with no desktop session it
/// also prints "error: XDG_RUNTIME_DIR is invalid" for each, so there it is turned off unless the user is steering it.
fn quieten_mesa() {
    let unset = |name: &str| std::env::var_os(name).is_none();
    if cfg!(target_os = "linux") && ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].into_iter().all(unset) {
        // SAFETY: `main` calls this first, so there is no other thread to read the environment.
        #[allow(unsafe_code)]
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
}
