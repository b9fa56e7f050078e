// Wide integers as u32 words, lowest first, since core WGSL has no u64. All of it wraps.

alias U64 = vec2<u32>;
// A position: 64 bits of fraction in xy, 64 of cell in zw.
alias Fixed = vec4<u32>;

const FIXED_HALF = Fixed(0u, 0x80000000u, 0u, 0u);

fn widen(n: i32) -> U64 {
    return U64(bitcast<u32>(n), select(0u, 0xFFFFFFFFu, n < 0));
}

fn add_long(a: U64, b: U64) -> U64 {
    let low = a.x + b.x;
    return U64(low, a.y + b.y + u32(low < a.x));
}

fn sub_long(a: U64, b: U64) -> U64 {
    return U64(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn mul_wide(a: u32, b: u32) -> U64 {
    let first = (a >> 16u) * (b & 0xFFFFu) + (((a & 0xFFFFu) * (b & 0xFFFFu)) >> 16u);
    let second = (a & 0xFFFFu) * (b >> 16u) + (first & 0xFFFFu);
    return U64(a * b, (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u));
}

fn mul_long(a: U64, b: U64) -> U64 {
    return mul_wide(a.x, b.x) + U64(0u, a.x * b.y + a.y * b.x);
}

// For a positive index within 2^17 periods, where a float finds the quotient to within 1. A period of 0 changes nothing.
fn remainder(index: U64, period: U64, inverse_period: f32) -> U64 {
    let quotient = u32((f32(index.y) * 0x1p32f + f32(index.x)) * inverse_period);
    var rest = sub_long(index, mul_long(period, U64(quotient, 0u)));
    rest = select(rest, add_long(rest, period), bitcast<i32>(rest.y) < 0);
    let less = sub_long(rest, period);
    return select(less, rest, bitcast<i32>(less.y) < 0);
}

fn add_fixed(a: Fixed, b: Fixed) -> Fixed {
    let frac = add_long(a.xy, b.xy);
    let carry = (frac.y < a.y) | ((frac.y == a.y) & (frac.x < a.x));
    return Fixed(frac, add_long(add_long(a.zw, b.zw), U64(u32(carry), 0u)));
}

fn times_word(a: Fixed, n: u32) -> Fixed {
    return add_fixed(Fixed(mul_wide(a.x, n), mul_wide(a.z, n)), Fixed(0u, mul_wide(a.y, n), a.w * n));
}

// sum + weight * floor(position).
fn add_floor(sum: Fixed, weight: Fixed, position: Fixed) -> Fixed {
    let low = add_fixed(sum, times_word(weight, position.z));
    let high = Fixed(0u, times_word(weight, position.w).xyz);
    // The words were multiplied as unsigned, which counts a negative floor as 2^64 too much.
    let owed = select(U64(0u), sub_long(U64(0u), weight.xy), bitcast<i32>(position.w) < 0);
    return add_fixed(low, Fixed(high.xy, add_long(high.zw, owed)));
}

// Without the bits that src/plan/coordinate.rs leaves unread.
fn snapped(position: Fixed) -> Fixed {
    return Fixed(position.x & 0xFFF00000u, position.yzw);
}

// start + n * stride, for n below 65536.
fn advance(start: Fixed, stride: Fixed, n: u32) -> Fixed {
    let high = (stride >> vec4(16u)) * n;
    let shifted = (high << vec4(16u)) | (Fixed(0u, high.xyz) >> vec4(16u));
    return add_fixed(add_fixed(start, (stride & vec4(0xFFFFu)) * n), shifted);
}

// A number in units of 2^-32, less a half. Numbers about zero keep more of their bits in an f32.
fn centred(bits: u32) -> f32 {
    return f32(bitcast<i32>(bits ^ 0x80000000u)) * 0x1p-32f;
}

// The cosine and sine of an angle in units of 2^-32 turns. The built-in ones promise only 11 bits.
fn cos_sin(angle: u32) -> vec2<f32> {
    let quadrant = (angle + 0x20000000u) >> 30u;
    let x = f32(bitcast<i32>(angle - (quadrant << 30u))) * (6.283185307179586 * 0x1p-32);
    let z = x * x;
    let s = x - x * z * (1.0 / 6.0 - z * (1.0 / 120.0 - z * (1.0 / 5040.0 - z * (1.0 / 362880.0))));
    let c = 1.0 - z * (0.5 - z * (1.0 / 24.0 - z * (1.0 / 720.0 - z * (1.0 / 40320.0 - z * (1.0 / 3628800.0)))));
    let turned = select(vec2(c, s), vec2(-s, c), (quadrant & 1u) != 0u);
    return select(turned, -turned, (quadrant & 2u) != 0u);
}

fn to_float(position: Fixed) -> f32 {
    let is_negative = bitcast<i32>(position.w) < 0;
    let words = vec4<f32>(select(position, ~position, is_negative));
    let size = (words.w * 0x1p32f + words.z) + (words.y * 0x1p-32f + words.x * 0x1p-64f);
    return select(size, -size, is_negative);
}
