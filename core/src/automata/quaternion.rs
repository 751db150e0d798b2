use super::Automaton;

/// The product of the tokens 1, i, j and k, each new one on the right.
///
/// States 0 to 7 are 1, i, j, k, -1, -i, -j and -k.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Quaternion;

/// Entry `4a + b` is a × b.
const PRODUCTS: [u8; 32] = {
    // Units multiply by exclusive or. Bit 4a + b is set where a × b also changes the sign:
    // ii, ik, ji, jj, kj and kk, for either sign of a.
    const NEGATES: u32 = 0xC6A0_C6A0;
    let (mut products, mut entry) = ([0; 32], 0);
    while entry < 32 {
        products[entry as usize] = (entry / 4) ^ (entry % 4) ^ ((NEGATES >> entry & 1) as u8 * 4);
        entry += 1;
    }
    products
};

impl Automaton for Quaternion {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        4
    }

    fn n_labels(&self) -> u32 {
        8
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, product: u32, token: u32) -> u32 {
        PRODUCTS[(4 * product + token) as usize % PRODUCTS.len()].into()
    }

    #[inline(always)]
    fn label(&self, product: u32) -> u32 {
        product
    }

    #[inline]
    fn is_light(&self) -> bool {
        true
    }
}
