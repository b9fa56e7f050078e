// The graph's functions; src/graph/func.rs defines them. None makes an infinity or a NaN on the way, since a compiler
// may assume that there are none.

const HUGE = 1e18;
const TINY = 1e-18;
const HALF_TURN = 3.141592653589793;

fn held(value: f32) -> f32 {
    return clamp(value, -HUGE, HUGE);
}

fn is_zero(value: f32) -> bool {
    return abs(value) < TINY;
}

// Stops a compiler with fast math, as Metal's is, from regrouping a sum across this part of it.
fn grouped(value: f32) -> f32 {
    return min(value, HUGE);
}

// `select` with a condition for each component, which naga would write as HLSL that DXC refuses.
fn select_each(if_false: vec3<f32>, if_true: vec3<f32>, is_true: vec3<bool>) -> vec3<f32> {
    return vec3(select(if_false.x, if_true.x, is_true.x), select(if_false.y, if_true.y, is_true.y), select(if_false.z, if_true.z, is_true.z));
}

// A GPU's division may be 2.5 units in the last place off, so 41 / 41 can be just under 1.
fn rough_quotient(a: f32, b: f32) -> f32 {
    return a / b;
}

// Only the remainder is divided roughly, so a quotient of whole numbers has the right floor.
fn quotient_of(a: f32, b: f32) -> f32 {
    let whole = round(rough_quotient(a, b));
    return whole + rough_quotient(grouped(a - whole * b), b);
}

fn op_add(a: f32, b: f32) -> f32 {
    return held(a + b);
}

fn op_sub(a: f32, b: f32) -> f32 {
    return held(a - b);
}

fn op_mul(a: f32, b: f32) -> f32 {
    return held(a * b);
}

fn op_div(a: f32, b: f32) -> f32 {
    return select(held(quotient_of(a, select(b, 1.0, is_zero(b)))), 0.0, is_zero(b));
}

fn op_muladd(a: f32, b: f32, c: f32) -> f32 {
    return held(a * b + c);
}

fn op_min(a: f32, b: f32) -> f32 {
    return min(a, b);
}

fn op_max(a: f32, b: f32) -> f32 {
    return max(a, b);
}

fn op_abs(a: f32) -> f32 {
    return abs(a);
}

fn op_floor(a: f32) -> f32 {
    return floor(a);
}

fn op_fract(a: f32) -> f32 {
    return min(a - floor(a), 0.99999994);
}

fn op_mod(a: f32, b: f32) -> f32 {
    let side = select(1.0, -1.0, b < 0.0);
    let size = max(abs(b), TINY);
    var rest = a * side - size * floor(quotient_of(a * side, size));
    // The quotient may have rounded across a whole number.
    rest += select(0.0, size, rest < 0.0);
    rest -= select(0.0, size, rest >= size);
    return select(clamp(rest, 0.0, size) * side, 0.0, is_zero(b));
}

fn op_sqrt(a: f32) -> f32 {
    return select(sqrt(max(a, 1e-37)), 0.0, a <= 0.0);
}

// The built-in exp2 and log2 differ between drivers by more than the tolerance, so these are the CPU's polynomials.
fn power_of_two(power: f32) -> f32 {
    let bounded = clamp(power, -126.0, 60.0);
    let whole = round(bounded);
    let x = (bounded - whole) * 0.6931471805599453;
    let series = 1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0))))));
    return min(series * bitcast<f32>(u32(i32(whole) + 127) << 23u), HUGE);
}

fn logarithm_two(value: f32) -> f32 {
    let bits = bitcast<u32>(max(value, TINY));
    // The mantissa runs from the square root of a half, whose bits are 0x3F3504F3.
    let exponent = i32((bits + (0x3F800000u - 0x3F3504F3u)) >> 23u) - 127;
    let mantissa = bitcast<f32>(bitcast<i32>(bits) - exponent * 0x800000);
    let x = (mantissa - 1.0) / (mantissa + 1.0);
    let z = x * x;
    return f32(exponent) + 2.8853900817779268 * x * (1.0 + z * (1.0 / 3.0 + z * (1.0 / 5.0 + z * (1.0 / 7.0))));
}

fn op_pow(base: f32, exponent: f32) -> f32 {
    let size = power_of_two(exponent * logarithm_two(abs(base)));
    let side = select(select(-1.0, 1.0, floor(exponent * 0.5) == exponent * 0.5), 0.0, floor(exponent) != exponent);
    return select(size * select(1.0, side, base < 0.0), f32(is_zero(exponent)), is_zero(base));
}

fn op_exp(a: f32) -> f32 {
    return power_of_two(a * 1.4426950408889634);
}

fn op_log(a: f32) -> f32 {
    return select(logarithm_two(a) * 0.6931471805599453, 0.0, a < TINY);
}

fn sin_turns(turns: f32) -> f32 {
    let near = turns - round(turns);
    let x = min(max(near, -0.5 - near), 0.5 - near) * (2.0 * HALF_TURN);
    let z = x * x;
    return x - x * z * (1.0 / 6.0 - z * (1.0 / 120.0 - z * (1.0 / 5040.0 - z * (1.0 / 362880.0 - z * (1.0 / 39916800.0)))));
}

fn op_sin(a: f32) -> f32 {
    return sin_turns(a * (0.5 / HALF_TURN));
}

fn op_cos(a: f32) -> f32 {
    let turns = a * (0.5 / HALF_TURN);
    return sin_turns(0.25 - abs(turns - round(turns)));
}

fn op_atantwo(y: f32, x: f32) -> f32 {
    let low = min(abs(y), abs(x));
    let high = max(abs(y), abs(x));
    // Past 22.5 degrees, the angle is measured from 45.
    let is_steep = low > 0.41421356 * high;
    let t = select(low, low - high, is_steep) / max(select(high, low + high, is_steep), TINY);
    let z = t * t;
    let series = 1.0 - z * (1.0 / 3.0 - z * (1.0 / 5.0 - z * (1.0 / 7.0 - z * (1.0 / 9.0 - z * (1.0 / 11.0 - z * (1.0 / 13.0))))));
    var angle = t * series + select(0.0, 0.25 * HALF_TURN, is_steep);
    angle = select(angle, 0.5 * HALF_TURN - angle, abs(y) > abs(x));
    angle = select(angle, HALF_TURN - angle, x < 0.0);
    return select(select(angle, -angle, y < 0.0), 0.0, is_zero(high));
}

fn op_less(a: f32, b: f32) -> f32 {
    return f32(a < b);
}

fn op_atmost(a: f32, b: f32) -> f32 {
    return f32(a <= b);
}

fn op_equal(a: f32, b: f32) -> f32 {
    return f32(a == b);
}

fn op_if(condition: f32, a: f32, b: f32) -> f32 {
    return select(b, a, condition != 0.0);
}

fn op_clamp(a: f32, low: f32, high: f32) -> f32 {
    return min(max(a, low), high);
}

fn op_mix(a: f32, b: f32, t: f32) -> f32 {
    return held(a * (1.0 - t) + b * t);
}

fn op_steepness(width: f32) -> f32 {
    return select(1.0 / select(width, 1.0, is_zero(width)), HUGE, is_zero(width));
}

fn op_rise(a: f32, start: f32, steepness: f32) -> f32 {
    return clamp((a - start) * steepness, 0.0, 1.0);
}

fn op_smoothrise(a: f32, start: f32, steepness: f32) -> f32 {
    let t = op_rise(a, start, steepness);
    return t * t * (3.0 - 2.0 * t);
}

fn op_hash(a: f32, b: f32) -> f32 {
    let first = modern_mix(select(bitcast<u32>(a), 0u, is_zero(a)) + GOLDEN);
    return f32(modern_mix(first + select(bitcast<u32>(b), 0u, is_zero(b))) >> 8u) * 0x1p-24f;
}

// The next three are `src/hash/poisson.rs`. A lattice is a cell's column and row, and then the periods.
fn candidate_strength(lattice: vec4<u32>, offset: vec2<i32>, seed: f32) -> f32 {
    let cell = (lattice.xy + 4u * lattice.zw + bitcast<vec2<u32>>(offset)) % lattice.zw;
    return op_hash(op_hash(seed, f32(cell.x)), f32(cell.y));
}

// The first of the 25 cells around one, from `first` on, that has a stronger rival. With none, it is 25.
fn stronger_rival(lattice: vec4<u32>, cell: vec2<i32>, seed: f32, first: u32) -> u32 {
    let own = candidate_strength(lattice, cell, seed);
    let place = floor(2048.0 * vec2(op_hash(own, 0.0), op_hash(own, 1.0)));
    var n = first;
    while n < 25u {
        let offset = vec2(i32(n % 5u), i32(n / 5u)) - 2;
        let other = candidate_strength(lattice, cell + offset, seed);
        let apart = 2048 * offset + vec2<i32>(floor(2048.0 * vec2(op_hash(other, 0.0), op_hash(other, 1.0))) - place);
        let is_stronger = (other > own) | ((other == own) & (n > 12u));
        if is_stronger & (apart.x * apart.x + apart.y * apart.y < 2899 * 2899) { break; }
        n++;
    }
    return n;
}

// The three searches inside each other take turns in one loop, so that there is one copy of the code.
fn op_stays(column: f32, row: f32, seed: f32) -> f32 {
    let given = vec2<u32>(abs(vec2(column, row)));
    let tiled = vec4(given % 2048u, max(given / 2048u, vec2(1u)));
    let across = select(vec2(given.x, 0x200000u), tiled.xz, column < 0.0);
    let down = select(vec2(given.y, 0x200000u), tiled.yw, row < 0.0);
    let lattice = vec4(across.x, down.x, across.y, down.y);
    // The rival that is in hand, and its own.
    var rivals = vec2(0u);
    var depth = 0u;
    var result = select(-1.0, 0.0, seed < 0.0);
    while result < 0.0 {
        let outer = vec2(i32(rivals.x % 5u), i32(rivals.x / 5u)) - 2;
        let inner = vec2(i32(rivals.y % 5u), i32(rivals.y / 5u)) - 2;
        let cell = outer * i32(depth > 0u) + inner * i32(depth > 1u);
        let found = stronger_rival(lattice, cell, seed, select(select(rivals.x, rivals.y, depth == 1u), 0u, depth == 2u));
        if depth == 2u {
            // If that one has no stronger rival, the rival in hand goes. Otherwise another of its own may do that.
            rivals += vec2(u32(found == 25u), u32(found < 25u));
            depth = u32(found < 25u);
        } else if found == 25u {
            result = f32(depth == 0u);
        } else {
            rivals = select(vec2(rivals.x, found), vec2(found, 0u), depth == 0u);
            depth++;
        }
    }
    return result;
}

// One channel of an sRGB-encoded colour as linear light.
fn linear_light(encoded: f32) -> f32 {
    return select(op_pow((encoded + 0.055) / 1.055, 2.4), encoded / 12.92, encoded <= 0.04045);
}
