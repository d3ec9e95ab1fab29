//! Small programs on both back ends, for what no fight is sure to reach.

use super::*;
use crate::chance::{Seeded, Stream};
use crate::program::{Array, Bounds, Builder, Host, Interpreter, MessageId, RESERVED_CELLS};

struct NoHost;

impl Host for NoHost {
    fn receive(&mut self, _: MessageId, _: &[f64], _: &[u64]) {}
}

struct BothBackEnds {
    program: Program,
    entry: FunctionId,
    native: Native,
}

fn compile(code: &Builder, body: impl FnOnce()) -> BothBackEnds {
    let (mut entry, _) = code.function(String::new, &[], |_| {
        body();
        code.value(0)
    });
    let program = code.finish(&mut [&mut entry]);
    let native = Native::compile(&program, &[entry], &Profile::new(&program), Safety::Masked);
    BothBackEnds { native: native.unwrap(), program, entry }
}

impl BothBackEnds {
    /// The memory that both back ends leave.
    fn run(&self, seed: u64, inputs: &[(Array, Vec<f64>)]) -> Vec<u64> {
        let mut memory = self.program.memory();
        for (array, numbers) in inputs {
            numbers.iter().enumerate().for_each(|(at, &it)| array.write(&mut memory, at, it));
        }
        let (mut twin, [mut dice, mut twin_dice]) =
            (memory.clone(), [Seeded::new(Stream::new(seed), 0); 2]);
        let mut interpreter = Interpreter::new(&self.program);
        interpreter
            .run(&self.program, (self.entry, &[]), &mut memory, &mut dice, &mut NoHost)
            .unwrap();
        self.native.run((self.entry, &[]), &mut twin, &mut twin_dice, &mut NoHost).unwrap();
        let own = RESERVED_CELLS as usize..;
        assert_eq!((&memory[own.clone()], dice.state), (&twin[own], twin_dice.state));
        memory
    }
}

#[test]
fn a_sort_is_the_same_whatever_its_size_and_keys() {
    for (count, shuffles) in (2..=17).flat_map(|count| [(count, true), (count, false)]) {
        let code = Builder::default();
        let keys = code.array("keys", count, Bounds::integers(-1e9, 1e9));
        let items = code.array("items", count, Bounds::up_to(count));
        let compiled = compile(&code, || code.sort(items, keys, code.value(count), shuffles));
        // With so many runs, two tie-breaks are sometimes equal.
        for seed in 0..6_000 {
            let scale = [0.0, 1.0, 8_191.0, 8_192.0, 1e8][seed % 5];
            let key = |at: usize| scale * (((at * 7 + seed / 5) % 5) as f64 - 2.0);
            let inputs = [
                (keys, (0..count).map(key).collect()),
                (items, (0..count).map(|it| it as f64).collect()),
            ];
            let memory = compiled.run(seed as u64, &inputs);
            assert!(memory[items.cells()].iter().map(|&item| -key(item as usize)).is_sorted());
        }
    }
}

#[test]
fn counts_are_divided_exactly() {
    for (most, divisor) in
        [(100, 3), (10_000, 7), (1 << 24, 1), (1 << 24, 10), (1 << 24, 16_777_215)]
    {
        let code = Builder::default();
        let cell = code.array("number", 1, Bounds::up_to(most));
        let divide = || code.set(cell, code.get(cell).divide_counts(code.value(divisor)).unwrap());
        let compiled = compile(&code, divide);
        for number in (0..=100).flat_map(|step| [step, most - step]) {
            let memory = compiled.run(0, &[(cell, vec![number as f64])]);
            assert_eq!(memory[cell.cells()], [(number / divisor) as u64]);
        }
    }
}

#[test]
fn no_index_leaves_memory_even_if_the_bounds_are_wrong() {
    const MARK: u32 = 0x5eed;
    const MARGIN: usize = 1 << 12;
    let code = Builder::default();
    let first = code.array("first", 3, Bounds::up_to(MARK as usize));
    let input = code.array("input", 1, Bounds::up_to(2));
    let last = code.array("last", 3, Bounds::up_to(MARK as usize));
    let BothBackEnds { program, entry, native } = compile(&code, || {
        let index = code.get(input);
        for wild in [index, index - 3, index + 2, index * 100, -index, code.roll_below(index * 50)]
        {
            [first, last].into_iter().for_each(|array| code.store(array, wild, MARK));
        }
    });
    for number in [0, 1, 2, 3, 4, 1_000, u64::MAX, 1 << 63] {
        let mut memory = program.memory();
        let end = memory.len();
        memory.resize(end + MARGIN, 0);
        memory[input.cells()].fill(number);
        native.run((entry, &[]), &mut memory, &mut Seeded { state: number }, &mut NoHost).unwrap();
        let mut outside = memory[..RESERVED_CELLS as usize].iter().chain(&memory[end..]);
        assert!(outside.all(|&cell| cell != u64::from(MARK)), "with {number}");
    }
}
