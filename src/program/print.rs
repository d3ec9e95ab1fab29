//! A program as text, for maintainers.

use std::fmt::{self, Display, Formatter};

use super::{Body, Instruction, Program, Region, Register, Roll, Type};

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (functions, instructions) = (self.functions.len(), self.instruction_count());
        writeln!(out, "{functions} functions, {instructions} instructions, {} cells", self.cells)?;
        for (number, function) in self.functions.iter().enumerate() {
            let body = &function.body;
            let parameters: Vec<_> = (0..body.parameters).map(Register::new).collect();
            writeln!(out, "\nf{number}: {}({})", function.name, list(body, &parameters))?;
            for (position, instruction) in body.code.iter().enumerate() {
                let result = instruction.clone().result().map(|to| operand(body, *to) + " = ");
                let text = self.describe(body, instruction);
                writeln!(out, "{position:6}  {}{text}", result.unwrap_or_default())?;
            }
        }
        Ok(())
    }
}

fn operand(body: &Body, register: Register) -> String {
    let declared = body.registers[register.index()];
    match (declared.constant, declared.ty) {
        (Some(bits), Type::Integer) => (bits as i64).to_string(),
        (Some(bits), Type::Float) => format!("{:?}", f64::from_bits(bits)),
        (None, Type::Integer) => format!("i{}", register.0),
        (None, Type::Float) => format!("x{}", register.0),
    }
}

fn list(body: &Body, registers: &[Register]) -> String {
    registers.iter().map(|&register| operand(body, register)).collect::<Vec<_>>().join(", ")
}

impl Program {
    fn name_of(&self, region: Region) -> &str {
        &self.array(region).name
    }

    fn describe(&self, body: &Body, instruction: &Instruction) -> String {
        let (one, all) = (|it| operand(body, it), |them: &[Register]| list(body, them));
        match instruction {
            Instruction::Nothing => "nothing".into(),
            &Instruction::Compute(_, operator, a, b) => {
                format!("{operator:?}({})", all(&[a, b][usize::from(operator.is_unary())..]))
            }
            &Instruction::Select(_, a, b, c) => format!("Select({})", all(&[a, b, c])),
            &Instruction::Load(_, array, at) => format!("{}[{}]", self.name_of(array), one(at)),
            &Instruction::Store(array, at, value) => {
                format!("{}[{}] = {}", self.name_of(array), one(at), one(value))
            }
            &Instruction::Increase(array, at, amount) => {
                format!("{}[{}] += {}", self.name_of(array), one(at), one(amount))
            }
            Instruction::Move(array, span) => {
                format!("move {}, {}", self.name_of(*array), all(span))
            }
            Instruction::Jump(target) => format!("jump to {target}"),
            &Instruction::JumpUnless(test, target) => {
                format!("unless {} jump to {target}", one(test))
            }
            Instruction::Switch(index, targets) => format!("switch {} {targets:?}", one(*index)),
            Instruction::Call(_, call) => {
                let (number, name) = (call.function.0, &self.functions[call.function.index()].name);
                format!("f{number}: {name}({})", all(&call.arguments))
            }
            &Instruction::Return(value) => format!("return {}", one(value)),
            Instruction::Halt => "halt".into(),
            &Instruction::Check(test, check, _) => format!("check {} #{}", one(test), check.0),
            Instruction::Roll(_, roll) => match &**roll {
                Roll::Below(count) => format!("roll below {}", one(*count)),
                Roll::Happens(probability) => format!("roll with chance {}", one(*probability)),
                Roll::Pool(pool) => format!("roll {pool:?}"),
                Roll::Dice(pair, reroll) => format!("roll dice {}, {reroll:?}", all(pair)),
                Roll::Successes(pair) => format!("roll successes {}", all(pair)),
                Roll::ByTotals(totals) => format!("roll by running totals {}", all(totals)),
                Roll::Weighted(weights) => format!("roll with weights {}", all(weights)),
            },
            Instruction::Sort(sort) => {
                let (items, keys) = (self.name_of(sort.items), self.name_of(sort.keys));
                format!("sort {} of {items} by {keys}", one(sort.count))
            }
            &Instruction::Subset(array, [count, wanted]) => {
                format!("{} = subset of {} below {}", self.name_of(array), one(wanted), one(count))
            }
            Instruction::Send(message, arguments) => {
                format!("send #{}({})", message.0, all(arguments))
            }
        }
    }
}
