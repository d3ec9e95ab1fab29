//! Takes out of a function what is never reached or never read.

use super::{Body, BranchCounts, Instruction, Operator, Position, Register};

/// Readies a function that has just been written.
pub(super) fn simplify(body: &mut Body) {
    // Each pass leaves work for the others, and a third round finds next to nothing.
    for _ in 0..2 {
        shorten_jumps(&mut body.code);
        erase_unreachable(&mut body.code);
        forward_copies(body);
        erase_unread(body);
        close_gaps(&mut body.code);
    }
    renumber(body);
    body.may_stop = body.code.iter().any(Instruction::may_stop);
}

/// Keeps the counts of the instructions that are left.
pub(super) fn remove_dead_code(body: &mut Body, counts: &mut Vec<BranchCounts>) {
    erase_unread(body);
    shorten_jumps(&mut body.code);
    erase_unreachable(&mut body.code);
    shorten_jumps(&mut body.code);
    erase_unread(body);
    let mut code = body.code.iter();
    counts.retain(|_| code.next() != Some(&Instruction::Nothing));
    close_gaps(&mut body.code);
}

fn shorten_jumps(code: &mut [Instruction]) {
    // Going backwards, each place already knows the first instruction from there that does something.
    let mut destinations: Vec<Position> = (0..=code.len() as Position).collect();
    for position in (0..code.len()).rev() {
        let (instruction, next) = (&mut code[position], destinations[position + 1]);
        instruction.targets_mut().iter_mut().for_each(|it| *it = destinations[*it as usize]);
        if !instruction.targets().is_empty() && instruction.targets().iter().all(|&it| it == next) {
            *instruction = Instruction::Nothing;
        }
        match *instruction {
            Instruction::Nothing => destinations[position] = next,
            Instruction::Jump(target) => destinations[position] = target,
            _ => {}
        }
    }
}

fn erase_unreachable(code: &mut [Instruction]) {
    let (mut is_reached, mut waiting) = (vec![false; code.len()], vec![0]);
    while let Some(position) = waiting.pop() {
        if !std::mem::replace(&mut is_reached[position], true) {
            waiting.extend(code[position].targets().iter().map(|&target| target as usize));
            waiting.extend(code[position].falls_through().then_some(position + 1));
        }
    }
    for (instruction, _) in code.iter_mut().zip(is_reached).filter(|(_, is_reached)| !is_reached) {
        *instruction = Instruction::Nothing;
    }
}

/// Within a stretch that nothing jumps into, reads the original in place of a copy.
fn forward_copies(body: &mut Body) {
    let mut is_target = vec![false; body.code.len()];
    body.code.iter().flat_map(Instruction::targets).for_each(|&it| is_target[it as usize] = true);
    // For each register: what it is a copy of, and the position after its last write.
    let mut originals: Vec<Option<Register>> = vec![None; body.registers.len()];
    let (mut written, mut stretch) = (vec![0; body.registers.len()], 0);
    for (position, instruction) in body.code.iter_mut().enumerate() {
        stretch = if is_target[position] { position } else { stretch };
        instruction.each_operand(|operand| {
            let copied = written[operand.index()];
            let original = originals[operand.index()].filter(|it| written[it.index()] < copied);
            *operand = original.filter(|_| copied > stretch).unwrap_or(*operand);
        });
        let original = match *instruction {
            Instruction::Compute(_, Operator::Copy, from, _) => Some(from),
            _ => None,
        };
        if let Some(to) = instruction.result() {
            (originals[to.index()], written[to.index()]) = (original, position + 1);
        }
    }
}

fn erase_unread(body: &mut Body) {
    let mut is_read = vec![false; body.registers.len()];
    let mut is_needed: Vec<bool> = vec![false; body.code.len()];
    // One sweep backwards finds everything but what a loop carries round.
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (instruction, is_needed) in body.code.iter_mut().zip(&mut is_needed).rev() {
            let is_wanted = instruction.result().is_some_and(|it| is_read[it.index()]);
            if !*is_needed && (is_wanted || !instruction.is_pure()) {
                (*is_needed, has_grown) = (true, true);
                instruction.each_operand(|operand| is_read[operand.index()] = true);
            }
        }
    }
    for (instruction, _) in body.code.iter_mut().zip(is_needed).filter(|(_, is_needed)| !is_needed)
    {
        *instruction = Instruction::Nothing;
    }
}

fn close_gaps(code: &mut Vec<Instruction>) {
    let mut kept = 0;
    let count = |instruction: &Instruction| -> Position {
        let position = kept;
        kept += Position::from(*instruction != Instruction::Nothing);
        position
    };
    let positions: Vec<Position> = code.iter().map(count).collect();
    code.retain(|instruction| *instruction != Instruction::Nothing);
    code.iter_mut().flat_map(Instruction::targets_mut).for_each(|it| *it = positions[*it as usize]);
}

/// Numbers the registers in the order of their first use, so that equal functions come out equal.
fn renumber(body: &mut Body) {
    let mut numbers: Vec<Option<Register>> = vec![None; body.registers.len()];
    let mut registers = Vec::new();
    let mut renumber = |register: &mut Register| {
        *register = *numbers[register.index()].get_or_insert_with(|| {
            registers.push(body.registers[register.index()]);
            Register::new(registers.len() - 1)
        });
    };
    (0..body.parameters).for_each(|parameter| renumber(&mut Register::new(parameter)));
    for instruction in &mut body.code {
        instruction.each_operand(&mut renumber);
        instruction.result().map(&mut renumber);
    }
    let mut is_written = vec![false; registers.len()];
    for to in body.code.iter_mut().filter_map(Instruction::result) {
        registers[to.index()].is_variable = std::mem::replace(&mut is_written[to.index()], true);
    }
    body.registers = registers;
}
