//! Runs a program an instruction at a time, with any source of rolls. Every index is checked.

use smallvec::SmallVec;

use super::{
    Body, CheckId, Declaration, FunctionId, Instruction, MessageId, Profile, Program, Register,
    Roll, Sort, Type,
};
use crate::chance::{Chance, DicePool, Keep};

/// Whoever receives a program's messages.
pub(crate) trait Host {
    fn receive(&mut self, message: MessageId, arguments: &[f64], memory: &[u64]);
}

/// Why a function did not return.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Exit {
    Halted,
    Failed(CheckId, [f64; 2]),
}

/// Each function keeps its registers in one place, with its constants already in them, so a call sets nothing up.
#[derive(Clone, Debug)]
pub(crate) struct Interpreter {
    frames: Vec<StackFrame>,
    /// It is kept up while it is here.
    pub(crate) profile: Option<Profile>,
}

#[derive(Clone, Debug, Default)]
struct StackFrame {
    /// Empty before the function's first call, and while it runs.
    registers: Vec<u64>,
}

struct Machine<'a, C, H> {
    program: &'a Program,
    interpreter: &'a mut Interpreter,
    memory: &'a mut [u64],
    chance: &'a mut C,
    host: &'a mut H,
}

impl Interpreter {
    pub(crate) fn new(program: &Program) -> Self {
        Self { frames: vec![StackFrame::default(); program.functions.len()], profile: None }
    }

    /// Calls a function whose parameters are integers.
    pub(crate) fn run(
        &mut self,
        program: &Program,
        (function, arguments): (FunctionId, &[u64]),
        memory: &mut [u64],
        chance: &mut impl Chance,
        host: &mut impl Host,
    ) -> Result<f64, Exit> {
        let is_profiling = self.profile.is_some();
        let mut machine = Machine { program, interpreter: self, memory, chance, host };
        let bits = match is_profiling {
            true => machine.call::<true>(function, arguments.iter().copied()),
            false => machine.call::<false>(function, arguments.iter().copied()),
        };
        Ok(program.functions[function.index()].body.result.decode(bits?))
    }
}

impl<C: Chance, H: Host> Machine<'_, C, H> {
    #[inline(always)]
    fn call<const PROFILES: bool>(
        &mut self,
        function: FunctionId,
        arguments: impl Iterator<Item = u64>,
    ) -> Result<u64, Exit> {
        let body = &*self.program.functions[function.index()].body;
        let mut frame = std::mem::take(&mut self.interpreter.frames[function.index()]);
        if frame.registers.is_empty() {
            frame.registers = body.registers.iter().map(|it| it.constant.unwrap_or(0)).collect();
        }
        frame.registers.iter_mut().zip(arguments).for_each(|(register, bits)| *register = bits);
        let result = self.execute::<PROFILES>(function, body, &mut frame.registers);
        self.interpreter.frames[function.index()] = frame;
        result
    }

    fn execute<const PROFILES: bool>(
        &mut self,
        function: FunctionId,
        body: &Body,
        registers: &mut [u64],
    ) -> Result<u64, Exit> {
        let (code, mut next) = (&body.code[..], 0);
        loop {
            let (instruction, position) = (&code[next], next);
            next += 1;
            if PROFILES && let Some(profile) = &mut self.interpreter.profile {
                profile.instructions_run += 1;
                let jumps = matches!(instruction, Instruction::JumpUnless(test, _) if registers[test.index()] == 0);
                let counts = &mut profile.counts[function.index()][position];
                *if jumps { &mut counts.jumps } else { &mut counts.stays } += 1;
            }
            let get = |register: &Register| -> u64 { registers[register.index()] };
            let number = |it: &Register| -> f64 { body.registers[it.index()].ty.decode(get(it)) };
            match instruction {
                Instruction::Nothing => {}
                Instruction::Compute(to, operator, a, b) => {
                    registers[to.index()] = operator.apply(get(a), get(b));
                }
                Instruction::Select(to, test, a, b) => {
                    registers[to.index()] = get(if get(test) != 0 { a } else { b });
                }
                Instruction::Load(to, array, index) => {
                    assert!(get(index) < array.length.into(), "a load is out of bounds");
                    registers[to.index()] = self.memory[array.start as usize + get(index) as usize];
                }
                Instruction::Store(array, index, value) => {
                    assert!(get(index) < array.length.into(), "a store is out of bounds");
                    self.memory[array.start as usize + get(index) as usize] = get(value);
                }
                Instruction::Increase(array, index, amount) => {
                    assert!(get(index) < array.length.into(), "a store is out of bounds");
                    let cell = &mut self.memory[array.start as usize + get(index) as usize];
                    *cell = cell.wrapping_add(get(amount));
                }
                Instruction::Jump(target) => next = *target as usize,
                Instruction::JumpUnless(test, target) => {
                    if get(test) == 0 {
                        next = *target as usize;
                    }
                }
                Instruction::Switch(index, targets) => next = targets[get(index) as usize] as usize,
                Instruction::Call(to, call) => {
                    let arguments = call.arguments.iter().map(get);
                    registers[to.index()] = self.call::<PROFILES>(call.function, arguments)?;
                }
                Instruction::Return(value) => return Ok(get(value)),
                Instruction::Halt => return Err(Exit::Halted),
                Instruction::Check(test, check, details) => {
                    if get(test) == 0 {
                        return Err(Exit::Failed(*check, details.each_ref().map(number)));
                    }
                }
                Instruction::Roll(to, how) => {
                    registers[to.index()] = roll(how, registers, self.chance);
                }
                Instruction::Move(..)
                | Instruction::Sort(_)
                | Instruction::Subset(..)
                | Instruction::Send(..) => {
                    let operands = (&*registers, &body.registers[..]);
                    perform(instruction, operands, self.memory, self.chance, self.host);
                }
            }
        }
    }
}

/// A message is always received with this many, of which the last may be 0.
pub(super) const MOST_MESSAGE_ARGUMENTS: usize = 6;

/// Carries out one of the instructions that native code leaves to Rust, and gives its result if it has one.
#[inline]
pub(super) fn perform(
    instruction: &Instruction,
    (registers, declarations): (&[u64], &[Declaration]),
    memory: &mut [u64],
    chance: &mut impl Chance,
    host: &mut (impl Host + ?Sized),
) -> u64 {
    let size = |register: &Register| -> usize { registers[register.index()] as usize };
    match instruction {
        Instruction::Roll(_, how) => return roll(how, registers, chance),
        Instruction::Sort(how) => sort(how, registers[how.count.index()], memory, chance),
        Instruction::Subset(array, [count, wanted]) => {
            chance.subset(registers[count.index()], &mut memory[array.cells()][..size(wanted)]);
        }
        Instruction::Move(array, [to, from, count]) => {
            let (to, from, count) = (size(to), size(from), size(count));
            memory[array.cells()].copy_within(from..from + count, to);
        }
        Instruction::Send(message, arguments) => {
            let mut numbers = [0.0; MOST_MESSAGE_ARGUMENTS];
            for (number, it) in numbers.iter_mut().zip(arguments) {
                *number = declarations[it.index()].ty.decode(registers[it.index()]);
            }
            host.receive(*message, &numbers, memory);
        }
        _ => unreachable!("each back end does the simple instructions itself"),
    }
    0
}

fn roll(roll: &Roll, registers: &[u64], chance: &mut impl Chance) -> u64 {
    let integer = |register: &Register| -> u64 { registers[register.index()] };
    let float = |register: &Register| -> f64 { f64::from_bits(integer(register)) };
    match roll {
        Roll::Below(count) => chance.below(integer(count).max(1)),
        Roll::Happens(probability) => chance.happens(float(probability)).into(),
        Roll::Pool(pool) => chance.roll(*pool),
        Roll::Dice([count, sides], reroll) => chance.roll(DicePool {
            count: integer(count) as u32,
            sides: integer(sides),
            keep: Keep::All,
            reroll: *reroll,
        }),
        Roll::Successes([tries, odds]) => chance.successes(integer(tries) as u32, float(odds)),
        Roll::ByTotals(totals) => {
            chance.by_totals(&totals.iter().map(integer).collect::<SmallVec<[u64; 16]>>())
        }
        Roll::Weighted(weights) => {
            chance.weighted(&weights.iter().map(float).collect::<SmallVec<[f64; 16]>>()) as u64
        }
    }
}

fn sort(sort: &Sort, count: u64, memory: &mut [u64], chance: &mut impl Chance) {
    let arrays = memory.get_disjoint_mut([sort.keys.cells(), sort.items.cells()]);
    let [keys, items] = arrays.expect("the keys and the items are two arrays");
    let (keys, items) = (&keys[..count as usize], &mut items[..count as usize]);
    match sort.key_type {
        Type::Integer => chance.sort_by_integers(items, keys, sort.shuffles_ties),
        Type::Float => chance.sort(items, |place| f64::from_bits(keys[place]), sort.shuffles_ties),
    }
}
