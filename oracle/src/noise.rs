//! Values that look random and depend on nothing but their keys.

/// Scrambles two numbers into one.
#[inline]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd1b5_4a32_d192_ed03);
    product as u64 ^ (product >> 64) as u64
}

/// Arbitrary bytes from `start` on. Half of all words are small, and make good counts and indices.
#[inline]
pub fn noise(seed: u64, salt: u64, start: u64) -> impl Iterator<Item = u8> {
    let (key, mut word) = (mix(seed, salt), 0);
    (start..).map(move |offset| {
        if seed != 0 && (offset == start || offset % 4 == 0) {
            word = mix(key, offset / 4);
            word = if word >> 63 == 0 { word & 7 } else { word };
        }
        (word >> (offset % 4 * 8)) as u8
    })
}
