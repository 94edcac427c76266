//! Code generation in a worker, as `llc` does it.
//!
//! The `unsafe` blocks call LLVM's C API as `api` describes, but for the one in [`log_running_pass`].

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::sync::OnceLock;
use std::{ptr, slice};

use super::api::{BACK_ENDS, Handle, Llvm, Module, c_string, joined};
use crate::Codegen;

const DEFAULT_RELOCATIONS: c_int = 0;
const PIC: c_int = 2;
/// A module flag's behaviour, by which two values may not differ.
const MUST_AGREE: c_int = 0;

/// `llvm::SavePrettyStackState` and `llvm::errs`, once any code has been generated.
static STACK_TRACE: OnceLock<Option<[extern "C" fn() -> Handle; 2]>> = OnceLock::new();

impl Llvm {
    /// Fails if the library has no back end for the module, or that cannot write such a file.
    pub fn emit(&self, module: &Module, step: &[u8], is_object: bool) -> Result<Vec<u8>, Vec<u8>> {
        let step: Codegen = String::from_utf8_lossy(step).parse().map_err(String::into_bytes)?;
        STACK_TRACE.get_or_init(|| self.prepare_to_emit());
        self.set_options(step.llvm_options().iter().map(String::as_str));
        let api = self.api;
        let features = joined(self.features.to_bytes(), &c_string(step.features.join(",")));
        module.add_features(&features);
        if let Some(abi) = &step.abi {
            module.set_abi(abi);
        }
        let cpu = step.cpu.as_ref().map_or(self.cpu.clone(), c_string);
        let (mut target, mut buffer, mut message) =
            (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
        unsafe {
            let triple = (api.LLVMNormalizeTargetTriple)((api.LLVMGetTarget)(module.module));
            let triple = c_string(api.take(triple));
            if (api.LLVMGetTargetFromTriple)(triple.as_ptr(), &mut target, &mut message) != 0 {
                return Err(api.take(message));
            }
            // A target machine remembers its selector, so each module gets a new one.
            let machine = (api.LLVMCreateTargetMachine)(
                target,
                triple.as_ptr(),
                cpu.as_ptr(),
                features.as_ptr(),
                step.level.into(),
                if step.pic { PIC } else { DEFAULT_RELOCATIONS },
                0,
            );
            let is_object = c_int::from(is_object);
            (api.LLVMSetTargetMachineAsmVerbosity)(machine, 1 - is_object);
            let failed = (api.LLVMTargetMachineEmitToMemoryBuffer)(
                machine,
                module.module,
                is_object,
                &mut message,
                &mut buffer,
            );
            (api.LLVMDisposeTargetMachine)(machine);
            let (start, size) = ((api.LLVMGetBufferStart)(buffer), (api.LLVMGetBufferSize)(buffer));
            let bytes = slice::from_raw_parts(start.cast(), size).to_vec();
            (api.LLVMDisposeMemoryBuffer)(buffer);
            if failed == 0 { Ok(bytes) } else { Err(api.take(message)) }
        }
    }

    fn prepare_to_emit(&self) -> Option<[extern "C" fn() -> Handle; 2]> {
        for back_end in BACK_ENDS.split_whitespace() {
            for part in ["AsmPrinter", "AsmParser"] {
                let name = format!("LLVMInitialize{back_end}{part}");
                if let Some(initialize) = unsafe { self.function::<extern "C" fn()>(&name) } {
                    initialize();
                }
            }
        }
        let names = ["_ZN4llvm20SavePrettyStackStateEv", "_ZN4llvm4errsEv"];
        let [innermost, stderr] = names.map(|name| unsafe { self.function(name) });
        Some([innermost?, stderr?])
    }
}

impl Module {
    /// The C API has no option for the ABI before LLVM 18, but the back ends read this flag.
    fn set_abi(&self, abi: &str) {
        const KEY: &CStr = c"target-abi";
        let (api, key, length) = (self.api, KEY.as_ptr(), KEY.count_bytes());
        unsafe {
            if (api.LLVMGetModuleFlag)(self.module, key, length).is_null() {
                let text: *const c_char = abi.as_ptr().cast();
                let value = (api.LLVMMDStringInContext2)(self.context, text, abi.len());
                (api.LLVMAddModuleFlag)(self.module, MUST_AGREE, key, length, value);
            }
        }
    }
}

/// Has LLVM print which pass is running on which function, as `llc` does when it crashes. That
/// saves bisecting the module.
pub fn log_running_pass() {
    let Some(Some([innermost, stderr])) = STACK_TRACE.get() else { return };
    let entry = innermost();
    if !entry.is_null() {
        type Print = extern "C" fn(Handle, Handle);
        // SAFETY: a `PrettyStackTraceEntry` has `print` after the two entries of its destructor.
        let print = unsafe { *(*entry.cast::<*const Print>()).add(2) };
        print(entry, stderr());
    }
}
