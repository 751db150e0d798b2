//! Hopcroft's minimisation. The regex library's own works on bytes, not on the user's alphabet.

use super::Acceptor;
use crate::tasks::tables::explore;

impl Acceptor {
    /// The smallest acceptor of the same language, with its states in breadth-first order.
    pub(super) fn minimised(&self) -> Self {
        let (arrivals, count) = (self.arrivals(), self.accepting.len() as u32);
        let mut partition = Partition::whole(count);
        partition.split((0..count).filter(|&state| self.accepting[state as usize]));
        // Each new block is the smaller half of an old one, and those suffice as splitters.
        let mut splitter = 1;
        while let Some(block) = partition.blocks.get(splitter) {
            let mut moves: Vec<_> = block.iter().flat_map(|&state| &arrivals[state as usize]).collect();
            moves.sort_unstable();
            for same_token in moves.chunk_by(|a, b| a.0 == b.0) {
                partition.split(same_token.iter().map(|&&(_, source)| source));
            }
            splitter += 1;
        }

        let member = |block: u32| partition.blocks[block as usize][0] as usize;
        let step =
            |block, token: u32| Some(partition.block_of[self.moves(member(block))[token as usize] as usize]);
        let start = partition.block_of[self.start];
        let (blocks, next) =
            explore(start, self.n_tokens as u32, usize::MAX, step).expect("there is no limit");
        let accepting = blocks.iter().map(|&block| self.accepting[member(block)]).collect();
        Self { n_tokens: self.n_tokens, start: 0, next, accepting }
    }
}

struct Partition {
    blocks: Vec<Vec<u32>>,
    block_of: Vec<u32>,
    /// Where each state stands in its block.
    place: Vec<u32>,
}

impl Partition {
    fn whole(states: u32) -> Self {
        Self {
            blocks: vec![(0..states).collect()],
            block_of: vec![0; states as usize],
            place: (0..states).collect(),
        }
    }

    /// Parts these states from the others in each block, in time that depends on their number alone.
    fn split(&mut self, states: impl Iterator<Item = u32>) {
        let mut marked: Vec<_> = states.map(|state| (self.block_of[state as usize], state)).collect();
        marked.sort_unstable();
        for group in marked.chunk_by(|a, b| a.0 == b.0) {
            let old = group[0].0 as usize;
            let leaving: Vec<u32> = if 2 * group.len() <= self.blocks[old].len() {
                group.iter().map(|&(_, state)| state).collect()
            } else {
                let unmarked = |state: &u32| group.binary_search(&(old as u32, *state)).is_err();
                self.blocks[old].iter().copied().filter(unmarked).collect()
            };
            for (&state, place) in leaving.iter().zip(0..) {
                let gap = std::mem::replace(&mut self.place[state as usize], place);
                self.blocks[old].swap_remove(gap as usize);
                if let Some(&moved) = self.blocks[old].get(gap as usize) {
                    self.place[moved as usize] = gap;
                }
                self.block_of[state as usize] = self.blocks.len() as u32;
            }
            if !leaving.is_empty() {
                self.blocks.push(leaving);
            }
        }
    }
}
