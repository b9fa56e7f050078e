// What an exported function has in place of kernel.wgsl: its position and time are arguments, and its numbers are
// written into the code.

// 32 bits of fraction, then 32 of whole cells or seconds with a sign.
alias Exact = vec2<u32>;
alias Where = array<Exact, 3>;

// What every field's numbers start with, as in kernel.wgsl.
struct Sum {
    bias: vec4<f32>,
    octaves: u32,
    // Which of its group's fields it is.
    field: u32,
    time: Exact,
    // The field's, if the view's is an argument.
    seed: U64,
}

// The count of a loop, which only a kernel can hide from the compiler.
fn laps(count: u32) -> u32 {
    return count;
}

fn exact(whole: i32, fraction: f32) -> Exact {
    let nearest = round(fraction);
    let rest = i32((fraction - nearest) * 0x1p31f);
    return Exact(bitcast<u32>(rest) << 1u, bitcast<u32>(whole + i32(nearest) - i32(rest < 0)));
}

// start + stride * by.
fn travel(start: Fixed, stride: Fixed, by: Exact) -> Fixed {
    var sum = add_fixed(start, times_word(stride, by.y));
    sum = add_fixed(sum, Fixed(mul_wide(stride.y, by.x), mul_wide(stride.w, by.x)));
    sum = add_fixed(sum, Fixed(0u, mul_wide(stride.z, by.x), select(0u, 0u - by.x, bitcast<i32>(stride.w) < 0)));
    // The words were multiplied as unsigned, which counts a negative `by` as 2^32 too much.
    let is_negative = bitcast<i32>(by.y) < 0;
    return add_fixed(sum, select(Fixed(0u), add_fixed(~Fixed(0u, stride.xyz), Fixed(1u, 0u, 0u, 0u)), is_negative));
}

// Takes off all but about a millionth of the whole periods in a positive index.
fn fewer_periods(index: U64, axis: Axis) -> U64 {
    let quotient = (f32(index.y) * 0x1p32f + f32(index.x)) * axis.inverse_period * 0.999999;
    let high = floor(quotient * 0x1p-32f);
    return sub_long(index, mul_long(axis.period, U64(u32(quotient - high * 0x1p32f), u32(high))));
}

// The same place on a repeating lattice, but positive and within 512 periods.
fn near_period(position: Fixed, axis: Axis) -> Fixed {
    let is_negative = bitcast<i32>(position.w) < 0;
    var size = select(position.zw, sub_long(U64(0u), position.zw), is_negative);
    size = fewer_periods(fewer_periods(fewer_periods(size, axis), axis), axis);
    let middle = mul_long(axis.period, U64(256u, 0u));
    return Fixed(position.xy, select(add_long(middle, size), sub_long(middle, size), is_negative));
}

fn drifted(axis: Axis, velocity: Fixed, time: Exact) -> Fixed {
    return near_period(travel(axis.start, velocity, time), axis);
}

fn keyframe_key(clock: Axis, first: U64, n: u32, seed: U64) -> u32 {
    return axis_key(3u, remainder(add_long(first, U64(n, 0u)), clock.period, clock.inverse_period), seed);
}

// `clock` takes seconds to keyframes.
fn keyframes_at(clock: Axis, time: Exact, seed: U64, sweep: f32) -> Keyframes {
    let now = drifted(clock, clock.stride, time);
    let keys = vec3(keyframe_key(clock, now.zw, 0u, seed), keyframe_key(clock, now.zw, 1u, seed), keyframe_key(clock, now.zw, 2u, seed));
    return Keyframes(keys, now.y, sweep);
}

// How far round its lap, from 0 to 1, a motion is.
fn lap_at(laps_a_second: Fixed, time: Exact) -> f32 {
    return to_float(Fixed(travel(Fixed(0u), laps_a_second, time).xy, 0u, 0u));
}

const GOLDEN_LONG = U64(0x7F4A7C15u, 0x9E3779B9u);

// The next two are the functions of these names in src/hash/modern.rs.
fn node_seed(view: U64, node: U64) -> U64 {
    return murmur_finalise(add_long(murmur_finalise(view ^ GOLDEN_LONG), mul_long(GOLDEN_LONG, node)));
}

fn octave_seed(seed: U64, octave: u32) -> U64 {
    return murmur_finalise(add_long(murmur_finalise(add_long(seed, GOLDEN_LONG)), mul_long(GOLDEN_LONG, U64(octave + 1u, 0u))));
}
