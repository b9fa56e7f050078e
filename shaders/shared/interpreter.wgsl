// Runs a program that is too large to compile as statements. src/shader/bytecode.rs describes the instructions, and
// writes `apply` and `evaluate`, which each have a case for every operation of their kind.

var<private> registers: array<f32, REGISTERS>;
var<private> coordinates: array<f32, COORDINATES>;

fn operand(index: u32) -> f32 {
    // With a `select` here, FXC fails with error X4014.
    if index < u32(REGISTERS) {
        return registers[index];
    }
    let number = index - u32(REGISTERS);
    return block.numbers[number / 4u][number % 4u];
}

fn operands(instruction: vec4<u32>) -> vec3<f32> {
    return vec3(operand(instruction.y), operand(instruction.z), operand(instruction.w));
}

fn interpret(place: Where) {
    var next = 0u;
    var field_value = vec4(0.0);
    loop {
        // Arithmetic has a loop of its own, since llvmpipe runs every branch of a loop's body.
        var instruction = vec4(0u);
        loop {
            instruction = block.code[next];
            next++;
            if (instruction.x & 0xFFFFu) >= u32(END) { break; }
            @const if HAS_LOOPS {
                if instruction.x == u32(JUMP) {
                    next = select(next, instruction.z, operand(instruction.y) == 0.0);
                } else {
                    registers[instruction.x >> 16u] = apply(instruction, field_value);
                }
            } else {
                registers[instruction.x >> 16u] = apply(instruction, field_value);
            }
        }
        if (instruction.x & 0xFFFFu) == u32(END) { break; }
        field_value = evaluate((instruction.x & 0xFFFFu) - u32(END + 1), instruction.x >> 16u, place, operands(instruction));
    }
}
