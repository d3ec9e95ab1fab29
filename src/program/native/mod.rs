//! Compiles a program to machine code with Cranelift.

mod calls;
mod layout;
mod masks;
mod memory;
mod operators;
mod predication;
mod ranges;
mod rolls;
mod runtime;
mod sort;
#[cfg(test)]
mod tests;
mod translate;
mod translator;

use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, types};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module};
pub(crate) use runtime::Native;
use translator::Linker;

use super::compiling::{Safety, Unavailable};
use super::optimize::{Profiled, optimize};
use super::{Body, FunctionId, Profile, Program, Type};

/// The reserved cells, as offsets in bytes.
const GENERATOR: i32 = 0;
const CONTEXT: i32 = 8;
/// What a function returned, or the two details of a check that failed.
const RESULTS: [i32; 2] = [16, 24];

/// A function that can stop gives a status before its result. A check that failed gives its id plus `FAILED`.
const RETURNED: i64 = 0;
const HALTED: i64 = 1;
const OUT_OF_BOUNDS: i64 = 2;
const FAILED: i64 = 3;

fn machine_type(ty: Type) -> types::Type {
    match ty {
        Type::Integer => types::I64,
        Type::Float => types::F64,
    }
}

fn gives_status(body: &Body, safety: Safety) -> bool {
    body.may_stop || safety == Safety::Checked
}

/// Memory comes first. This convention returns two values in registers on every system.
fn signature(body: &Body, safety: Safety) -> Signature {
    let mut signature = Signature::new(CallConv::Tail);
    let own = body.registers[..body.parameters].iter().map(|it| machine_type(it.ty));
    signature.params.extend([types::I64].into_iter().chain(own).map(AbiParam::new));
    signature.returns.extend(gives_status(body, safety).then_some(AbiParam::new(types::I64)));
    signature.returns.push(AbiParam::new(machine_type(body.result)));
    signature
}

fn host_processor(safety: Safety) -> Result<OwnedTargetIsa, Unavailable> {
    let mut flags = settings::builder();
    let verifies = if safety == Safety::Checked { "true" } else { "false" };
    for (name, value) in [
        // After our own passes, those of Cranelift take half as long again and gain nothing.
        ("opt_level", "none"),
        ("enable_verifier", verifies),
        ("unwind_info", "false"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(Unavailable::because)?;
    }
    let processor = cranelift_native::builder().map_err(Unavailable::because)?;
    let processor = processor.finish(settings::Flags::new(flags)).map_err(Unavailable::because)?;
    match processor.pointer_type() {
        types::I64 => Ok(processor),
        _ => Err(Unavailable::because("the processor is not a 64-bit one")),
    }
}

impl Native {
    /// Compiles the `entries`, which alone can be called from outside, and all that they call.
    pub(crate) fn compile(
        program: &Program,
        entries: &[FunctionId],
        profile: &Profile,
        safety: Safety,
    ) -> Result<Self, Unavailable> {
        let names = cranelift_module::default_libcall_names();
        let mut native =
            Self::new(JITModule::new(JITBuilder::with_isa(host_processor(safety)?, names)));
        let (module, outlined) = native.parts();
        let functions = optimize(program, entries, profile);
        let mut declare = |Profiled { body, .. }: &Profiled| {
            module
                .declare_anonymous_function(&signature(body, safety))
                .map_err(Unavailable::because)
        };
        let ids = functions.iter().map(|it| it.as_ref().map(&mut declare).transpose());
        let ids: Vec<Option<FuncId>> = ids.collect::<Result<_, _>>()?;
        let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
        for (function, &id) in functions.iter().flatten().zip(ids.iter().flatten()) {
            context.func.signature = signature(&function.body, safety);
            let builder = FunctionBuilder::new(&mut context.func, &mut scratch);
            translate::translate(
                builder,
                Linker { program, module, ids: &ids, outlined, safety },
                function,
            );
            module
                .define_function(id, &mut context)
                .map_err(|it| Unavailable(format!("{it:?}")))?;
            module.clear_context(&mut context);
        }
        let entries = entries.iter().map(|&entry| {
            let id = ids[entry.index()].expect("every entry is compiled");
            Ok((entry, trampoline(module, id, &program.functions[entry.index()].body)?))
        });
        let entries: Vec<_> = entries.collect::<Result<_, Unavailable>>()?;
        native.link(program, &entries)?;
        Ok(native)
    }
}

/// A C function of the memory and a pointer to the arguments. It gives the status, and leaves the result in memory.
fn trampoline(module: &mut JITModule, callee: FuncId, body: &Body) -> Result<FuncId, Unavailable> {
    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    context.func.signature.params = vec![AbiParam::new(types::I64); 2];
    context.func.signature.returns = vec![AbiParam::new(types::I64)];
    let id =
        module.declare_anonymous_function(&context.func.signature).map_err(Unavailable::because)?;
    let callee = module.declare_func_in_func(callee, &mut context.func);
    let (mut builder, flags) =
        (FunctionBuilder::new(&mut context.func, &mut scratch), MemFlagsData::trusted());
    let [start, returned, end] = [(); 3].map(|()| builder.create_block());
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let [memory, given] = [0, 1].map(|place| builder.block_params(start)[place]);
    let mut arguments = vec![memory];
    for (offset, declared) in (0..).step_by(8).zip(&body.registers[..body.parameters]) {
        arguments.push(builder.ins().load(machine_type(declared.ty), flags, given, offset));
    }
    let call = builder.ins().call(callee, &arguments);
    let (status, result) = match *builder.inst_results(call) {
        [status, result] => (status, result),
        ref only => {
            let result = only[0];
            (builder.ins().iconst(types::I64, RETURNED), result)
        }
    };
    builder.ins().brif(status, end, &[], returned, &[]);
    builder.switch_to_block(returned);
    builder.ins().store(flags, result, memory, RESULTS[0]);
    builder.ins().jump(end, &[]);
    builder.switch_to_block(end);
    builder.ins().return_(&[status]);
    builder.seal_all_blocks();
    builder.finalize(module.target_config());
    module.define_function(id, &mut context).map_err(Unavailable::because)?;
    Ok(id)
}
