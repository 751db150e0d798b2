//! Runs the stream's cipher backwards, to reach states that no search would find.

/// The seed and index whose stream starts from `state`. `key` is the purpose, length, epoch and redraw number.
pub fn address_of(mut state: [u32; 4], key: [u32; 4]) -> (u64, u64) {
    let rotations = [[10, 26], [11, 21], [13, 27], [23, 5], [6, 20], [17, 11], [25, 10], [18, 20]];
    let keys = [&key[..], &[key.iter().fold(0x1BD1_1BDA, |all, word| all ^ word)]].concat();
    for round in (0..13).rev() {
        let partners = if round % 2 == 0 { [1, 3] } else { [3, 1] };
        for (pair, partner) in partners.into_iter().enumerate() {
            state[partner] = (state[partner] ^ state[2 * pair]).rotate_right(rotations[round % 8][pair]);
            state[2 * pair] = state[2 * pair].wrapping_sub(state[partner]);
        }
        if round % 4 == 0 {
            state = std::array::from_fn(|place| state[place].wrapping_sub(keys[(round / 4 + place) % 5]));
            state[3] = state[3].wrapping_sub(round as u32 / 4);
        }
    }
    let [a, b, c, d] = state.map(u64::from);
    (d << 32 | c, b << 32 | a)
}
