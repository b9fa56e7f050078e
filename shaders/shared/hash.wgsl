// The hashes, bit for bit those of src/hash/.

struct Cell {
    x: U64,
    y: U64,
    z: U64,
}

fn murmur_finalise(bits: U64) -> U64 {
    var h = mul_long(U64(bits.x ^ (bits.y >> 1u), bits.y), U64(0xED558CCDu, 0xFF51AFD7u));
    h = mul_long(U64(h.x ^ (h.y >> 1u), h.y), U64(0x1A85EC53u, 0xC4CEB9FEu));
    return U64(h.x ^ (h.y >> 1u), h.y);
}

// The streams a, b and c.
fn mix_streams(x: U64, y: U64, seed: U64) -> vec3<u32> {
    let h = murmur_finalise(
        mul_long(x, U64(0x165667C5u, 0x27D4EB2Fu))
            ^ mul_long(y, U64(0x9E3779F9u, 0x165667B1u))
            ^ mul_long(U64(seed.x, 0u), U64(0x7F4A7C15u, 0x9E3779B9u)),
    );
    return vec3(h.x, h.x ^ ((h.x >> 27u) | (h.y << 5u)), h.y);
}

fn multiply_high(a: U64, b: U64) -> U64 {
    let product = add_long(mul_wide(a.y, b.y), U64((a.y >> 16u) * (b.x >> 16u), 0u));
    return add_long(product, U64((b.y >> 16u) * (a.x >> 16u), 0u));
}

// One step of Horner's rule. `terms` holds the sine's coefficient, then the cosine's.
fn sine_step(terms: vec4<u32>, cosine: bool, square: U64, tail: U64) -> U64 {
    return sub_long(select(terms.xy, terms.zw, cosine), multiply_high(square, tail));
}

fn sine(x: U64, y: U64, seed: U64) -> u32 {
    let phase = add_long(
        mul_long(add_long(x, U64((seed.x * 17u) & 0xFFFFFu, 0u)), U64(0xC3B353B0u, 0x3A85169Du)),
        mul_long(add_long(y, U64((seed.x * 31u) & 0xFFFFFu, 0u)), U64(0x2C79579Bu, 0x9BCCEE8Du)),
    );
    let octant = phase.y >> 29u;
    let into = U64(phase.x << 3u, (phase.y << 3u) | (phase.x >> 29u));
    let folded = select(into, ~into, (octant & 1u) != 0u);
    let cosine = ((octant + 1u) & 2u) != 0u;
    let square = multiply_high(folded, folded);
    var series = U64(select(0x0519E723u, 0x546F7412u, cosine), 0u);
    series = sine_step(vec4(0x0A13CCF3u, 0x00000005u, 0x945A3835u, 0x00000046u), cosine, square, series);
    series = sine_step(vec4(0xA56878F2u, 0x00000382u, 0xB9DE8A16u, 0x00002839u), cosine, square, series);
    series = sine_step(vec4(0xC6B7C0D5u, 0x000199BBu, 0x8082CF84u, 0x000E43D2u), cosine, square, series);
    series = sine_step(vec4(0xFF0FF6AAu, 0x006CF9DDu, 0xA780B668u, 0x02B5C356u), cosine, square, series);
    series = sine_step(vec4(0x195E04BFu, 0x0DCD4E60u, 0x4E677BADu, 0x34B83C40u), cosine, square, series);
    series = sine_step(vec4(0x291AC94Bu, 0x863FE191u, 0x963E9B46u, 0xAAEE8B99u), cosine, square, series);
    let magnitude = select(multiply_high(folded, series), series, cosine);
    let fraction = (magnitude.x >> 16u) | (magnitude.y << 16u);
    return select(fraction, 0u - fraction, octant >= 4u);
}

fn sine_beside(x: U64, y: U64, dx: u32, dy: u32, seed: U64) -> u32 {
    return sine(add_long(x, U64(dx, 0u)), add_long(y, U64(dy, 0u)), seed);
}

const MERSENNE = 0x7FFFFFFFu;

// n mod 2^31 - 1, for n below 2^32 - 2.
fn reduce_mersenne(n: u32) -> u32 {
    return select(n, n - MERSENNE, n >= MERSENNE);
}

// The non-negative remainder of a signed number. 2^31 is 1 in this modulus, so the 31-bit digits just add up,
// and the top two bits count 1 and -2.
fn remainder_mersenne(n: U64) -> u32 {
    let low = reduce_mersenne(n.x & MERSENNE) + reduce_mersenne(((n.x >> 31u) | (n.y << 1u)) & MERSENNE);
    let top = ((n.y >> 30u) & 1u) + (n.y >> 31u) * (MERSENNE - 2u);
    return reduce_mersenne(reduce_mersenne(low) + top);
}

fn park_miller(x: U64, y: U64, seed: U64) -> u32 {
    let h = remainder_mersenne(add_long(mul_long(seed, U64(48271u, 0u)), mul_long(x, U64(2654435761u, 0u))));
    return remainder_mersenne(add_long(mul_wide(h, 48271u), mul_long(y, U64(1597334677u, 0u))));
}

const GOLDEN = 0x9E3779B9u;

fn modern_mix(bits: u32) -> u32 {
    var h = (bits ^ (bits >> 16u)) * 0x85EBCA6Bu;
    h = (h ^ (h >> 13u)) * 0xC2B2AE35u;
    return h ^ (h >> 16u);
}

fn axis_key(axis: u32, index: U64, seed: U64) -> u32 {
    return modern_mix(modern_mix(index.x ^ seed.x) + index.y * 0x2C1B3C6Du + seed.y + axis * GOLDEN);
}

fn stream(key: u32, n: u32) -> u32 {
    return modern_mix(key + n * GOLDEN);
}
