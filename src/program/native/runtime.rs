//! Calls machine code, and is called back by it. This is the only `unsafe` code in the crate.
//!
//! Rust cannot check code that is written while the program runs, so these are the reasons to trust it:
//!
//! - It touches memory only at an array's start plus an index. The index is masked, unless the instructions that make
//!   it already keep it among the program's arrays (`ranges.rs`). [`Native::run`] refuses memory that is too short
//!   for any such index. No number from a scenario can get round that.
//! - Arrays start after the reserved cells, so no store can reach the context's address.
//! - A `switch` goes through a table that Cranelift checks, and every call is to a fixed function.
#![allow(unsafe_code, reason = "running machine code cannot be done without it")]

use std::sync::Mutex;

use cranelift_jit::JITModule;
use cranelift_module::FuncId;

use super::{CONTEXT, FAILED, GENERATOR, HALTED, OUT_OF_BOUNDS, RESULTS, RETURNED, Unavailable};
use crate::chance::Seeded;
use crate::program::interpreter::perform;
use crate::program::{CheckId, Declaration, Exit, FunctionId, Host, Instruction, Program, Type};

type Trampoline = unsafe extern "C" fn(*mut u64, *const u64) -> i64;

/// An instruction that machine code leaves to Rust, with its operands numbered from 0.
pub(super) struct Outlined {
    pub(super) instruction: Instruction,
    pub(super) operands: Vec<Declaration>,
}

struct EntryPoint {
    function: FunctionId,
    code: Trampoline,
    parameters: usize,
    result: Type,
}

/// A program as machine code. It draws from a [`Seeded`] source.
pub(crate) struct Native {
    /// The lock is never taken. It lets threads share a module that they do not touch.
    module: Option<Mutex<JITModule>>,
    /// The code holds their addresses.
    #[expect(clippy::vec_box, reason = "they must not move as the list grows")]
    outlined: Vec<Box<Outlined>>,
    entries: Vec<EntryPoint>,
    memory_size: usize,
}

/// What a call back needs, besides the memory's address.
struct CallbackContext<'a> {
    host: &'a mut dyn Host,
    memory_size: usize,
}

const fn cell(offset: i32) -> usize {
    offset as usize / size_of::<u64>()
}

impl Native {
    pub(super) fn new(module: JITModule) -> Self {
        Self {
            module: Some(module.into()),
            outlined: Vec::new(),
            entries: Vec::new(),
            memory_size: 0,
        }
    }

    #[expect(clippy::vec_box, reason = "they must not move as the list grows")]
    pub(super) fn parts(&mut self) -> (&mut JITModule, &mut Vec<Box<Outlined>>) {
        let module = self.module.as_mut().and_then(|module| module.get_mut().ok());
        (module.expect("the module is here until it is dropped"), &mut self.outlined)
    }

    /// Makes the code executable, which some systems forbid.
    pub(super) fn link(
        &mut self,
        program: &Program,
        entries: &[(FunctionId, FuncId)],
    ) -> Result<(), Unavailable> {
        let (module, _) = self.parts();
        module.finalize_definitions().map_err(Unavailable::because)?;
        let entry = |&(function, trampoline): &(FunctionId, FuncId)| -> EntryPoint {
            let (address, body) = (
                module.get_finalized_function(trampoline),
                &program.functions[function.index()].body,
            );
            // SAFETY: `trampoline` wrote a function of this type, in the system's own convention.
            let code = unsafe { std::mem::transmute::<*const u8, Trampoline>(address) };
            EntryPoint { function, code, parameters: body.parameters, result: body.result }
        };
        self.entries = entries.iter().map(entry).collect();
        self.memory_size = program.cells as usize;
        Ok(())
    }

    pub(crate) fn has_entry(&self, function: FunctionId) -> bool {
        self.entries.iter().any(|entry| entry.function == function)
    }

    /// Does just what [`crate::program::Interpreter::run`] does.
    pub(crate) fn run(
        &self,
        (function, arguments): (FunctionId, &[u64]),
        memory: &mut [u64],
        chance: &mut Seeded,
        host: &mut dyn Host,
    ) -> Result<f64, Exit> {
        let entry = self.entries.iter().find(|entry| entry.function == function);
        let entry = entry.expect("only entries are called from outside");
        assert!(memory.len() >= self.memory_size && arguments.len() >= entry.parameters);
        let mut context = CallbackContext { host, memory_size: memory.len() };
        memory[cell(GENERATOR)] = chance.state;
        memory[cell(CONTEXT)] = (&raw mut context).expose_provenance() as u64;
        // SAFETY: the code lives as long as `self`, and the lengths have been checked. See also the reasons above.
        let status = unsafe { (entry.code)(memory.as_mut_ptr(), arguments.as_ptr()) };
        chance.state = memory[cell(GENERATOR)];
        let results = RESULTS.map(|offset| memory[cell(offset)]);
        match status {
            RETURNED => Ok(entry.result.decode(results[0])),
            HALTED => Err(Exit::Halted),
            OUT_OF_BOUNDS => panic!("an index in native code is out of bounds"),
            _ => Err(Exit::Failed(CheckId((status - FAILED) as u32), results.map(f64::from_bits))),
        }
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        if let Some(module) = self.module.take().and_then(|module| module.into_inner().ok()) {
            // SAFETY: the code runs only while `self` is borrowed, and its addresses go with `self`.
            unsafe { module.free_memory() };
        }
    }
}

/// # Safety
///
/// Only code that [`Native::run`] started may call it, with that run's memory and a cell for each operand.
pub(super) unsafe extern "C" fn call_back(
    memory: *mut u64,
    outlined: &Outlined,
    operands: *const u64,
) -> u64 {
    // SAFETY: `run` waits for this call, and uses neither the context nor the memory until it is over.
    let (context, memory, operands) = unsafe {
        let address = memory.add(cell(CONTEXT)).read() as usize;
        let context = &mut *std::ptr::with_exposed_provenance_mut::<CallbackContext<'_>>(address);
        let memory = std::slice::from_raw_parts_mut(memory, context.memory_size);
        (context, memory, std::slice::from_raw_parts(operands, outlined.operands.len()))
    };
    let mut chance = Seeded { state: memory[cell(GENERATOR)] };
    let result = perform(
        &outlined.instruction,
        (operands, &outlined.operands),
        memory,
        &mut chance,
        context.host,
    );
    memory[cell(GENERATOR)] = chance.state;
    result
}
