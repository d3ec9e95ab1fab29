//! Writing functions and calling them.

use std::sync::Arc;

use super::{Bounds, Builder, Declared, IntoValue, PartialFunction, Value};
use crate::program::simplify::simplify;
use crate::program::{Body, Call, FunctionId, Instruction, Operator, Register};

/// A function of up to this many instructions is written out where it is called.
const MOST_INLINED: usize = 30;

impl Builder {
    /// Makes a function that can be called before it is written.
    pub(crate) fn declare(
        &self,
        name: String,
        parameters: &[Bounds],
        result: Bounds,
    ) -> FunctionId {
        let parameters = parameters.iter().map(|bounds| bounds.ty()).collect();
        let mut functions = self.functions.borrow_mut();
        functions.push(Declared { name, parameters, result, body: None });
        FunctionId::new(functions.len() - 1)
    }

    /// Writes a declared function, which may call itself and leave early. Gives the function to call from now
    /// on, which is an earlier one if that does just the same.
    pub(crate) fn write<'b>(
        &'b self,
        function: FunctionId,
        parameters: &[Bounds],
        body: impl FnOnce(&[Value<'b>]) -> Value<'b>,
    ) -> FunctionId {
        let result = self.functions.borrow()[function.index()].result;
        let (mut body, _) = self.draft_body(parameters, Some(result), body);
        let is_called_already = self.called_early.borrow_mut().remove(&function);
        body.may_stop |= is_called_already;
        let body = Arc::new(body);
        self.functions.borrow_mut()[function.index()].body = Some(body.clone());
        *self.bodies.borrow_mut().entry(body).or_insert(function)
    }

    /// Writes a function that does not call itself, and whose result may be anything.
    pub(crate) fn function<'b>(
        &'b self,
        name: impl FnOnce() -> String,
        parameters: &[Bounds],
        body: impl FnOnce(&[Value<'b>]) -> Value<'b>,
    ) -> (FunctionId, Bounds) {
        let (body, result) = self.draft_body(parameters, None, body);
        let body = Arc::new(body);
        let function = *self.bodies.borrow_mut().entry(body.clone()).or_insert_with(|| {
            let function = self.declare(name(), parameters, result);
            self.functions.borrow_mut()[function.index()].body = Some(body);
            function
        });
        (function, result)
    }

    fn draft_body<'b>(
        &'b self,
        parameters: &[Bounds],
        result: Option<Bounds>,
        body: impl FnOnce(&[Value<'b>]) -> Value<'b>,
    ) -> (Body, Bounds) {
        let outer = self.draft.replace(PartialFunction {
            result: result.map(Bounds::ty),
            ..PartialFunction::default()
        });
        let values = parameters.iter().map(|&it| self.held_in(self.fresh_register(it), it));
        let value = body(&values.collect::<Vec<_>>());
        let result = result.unwrap_or(value.bounds);
        self.push(Instruction::Return(value.as_type(result.ty())));
        let PartialFunction { mut code, registers, labels, .. } = self.draft.replace(outer);
        for target in code.iter_mut().flat_map(Instruction::targets_mut) {
            *target = labels[*target as usize].0;
        }
        let mut body = Body {
            parameters: parameters.len(),
            result: result.ty(),
            registers,
            code,
            may_stop: false,
        };
        simplify(&mut body);
        (body, result)
    }

    /// Returns early from a function that was declared.
    pub(crate) fn leave<'b>(&'b self, value: impl IntoValue<'b>) {
        let ty = self.draft.borrow().result.expect("only a declared function leaves early");
        self.push(Instruction::Return(self.value(value).as_type(ty)));
    }

    /// `result` is what the function is known to give for these arguments.
    pub(crate) fn call<'b>(
        &'b self,
        (function, result): (FunctionId, Bounds),
        arguments: &[Value<'b>],
    ) -> Value<'b> {
        let types = self.functions.borrow()[function.index()].parameters.clone();
        let arguments = arguments.iter().zip(types).map(|(value, ty)| value.as_type(ty)).collect();
        let to = self.fresh_register(result);
        self.write_call(to, function, arguments);
        self.held_in(to, result)
    }

    /// Calls a function that is seldom needed, and so is not worth writing out here.
    pub(crate) fn call_rarely<'b>(
        &'b self,
        callee: (FunctionId, Bounds),
        arguments: &[Value<'b>],
    ) -> Value<'b> {
        self.draft.borrow_mut().is_next_call_rare = true;
        self.call(callee, arguments)
    }

    fn write_call(&self, to: Register, function: FunctionId, arguments: Box<[Register]>) {
        let body = self.functions.borrow()[function.index()].body.clone();
        let is_catching = self.draft.borrow().handler.is_some();
        let most = if std::mem::take(&mut self.draft.borrow_mut().is_next_call_rare) {
            1
        } else {
            MOST_INLINED
        };
        match body {
            Some(body) if is_catching || body.code.len() <= most => {
                self.inline(to, &body, &arguments)
            }
            _ => {
                if body.is_none() {
                    self.called_early.borrow_mut().insert(function);
                }
                let may_stop = body.is_none_or(|body| body.may_stop);
                self.push(Instruction::Call(to, Call { function, arguments, may_stop }.into()));
            }
        }
    }

    fn inline(&self, result: Register, body: &Body, arguments: &[Register]) {
        let own =
            body.registers[arguments.len()..].iter().map(|declared| match declared.constant {
                Some(bits) => self.constant_register(declared.ty.decode(bits), declared.ty),
                None => self.fresh_register(Bounds {
                    is_integer: declared.ty == crate::program::Type::Integer,
                    ..Bounds::ANY_FLOAT
                }),
            });
        let registers: Vec<Register> = arguments.iter().copied().chain(own).collect();
        let (labels, end) =
            (body.code.iter().map(|_| self.label()).collect::<Vec<_>>(), self.label());
        let is_catching = self.draft.borrow().handler.is_some();
        if !self.is_reachable() {
            return;
        }
        for (position, instruction) in body.code.iter().enumerate() {
            self.place_ahead_of_use(labels[position]);
            let mut instruction = instruction.clone();
            instruction.each_operand(|it| *it = registers[it.index()]);
            instruction.result().into_iter().for_each(|it| *it = registers[it.index()]);
            instruction.targets_mut().iter_mut().for_each(|it| *it = labels[*it as usize].0);
            match instruction {
                Instruction::Return(value) => {
                    self.push(Instruction::Compute(result, Operator::Copy, value, value));
                    self.jump(end);
                }
                Instruction::Call(to, call) if is_catching => {
                    self.write_call(to, call.function, call.arguments)
                }
                _ => self.push(instruction),
            }
        }
        self.place(end);
    }
}
