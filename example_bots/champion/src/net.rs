//! A small network. Its input is a list of features, each of which adds its own weights to the
//! first layer. The second layer is dense, and each output is a dot product with it.

use arrayvec::ArrayVec;

pub const LANES: usize = 64;
/// The first layer is this many rows wide, and the second one.
pub const WIDTH: usize = 3;
/// The lanes that are summed together: as many as fit in the registers.
const AT_ONCE: usize = if cfg!(target_family = "wasm") { 32 } else { LANES };
/// Weights are stored as 16-bit multiples of this.
const STEP: f32 = 1.0 / 2048.0;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row(pub [f32; LANES]);

impl Row {
    pub const ZERO: Row = Row([0.0; LANES]);

    #[inline]
    pub fn add(&mut self, other: &Row, times: f32) {
        for (sum, value) in self.0.iter_mut().zip(other.0) {
            *sum += times * value;
        }
    }

    #[inline(always)]
    pub fn dot(&self, other: &Row) -> f32 {
        // Summed in halves, as the compiler may not reorder additions to use its vectors.
        let wide: [f32; LANES] = std::array::from_fn(|i| self.0[i] * other.0[i]);
        let narrow: [f32; 16] =
            std::array::from_fn(|i| wide[i] + wide[i + 16] + (wide[i + 32] + wide[i + 48]));
        let four: [f32; 4] =
            std::array::from_fn(|i| narrow[i] + narrow[i + 8] + (narrow[i + 4] + narrow[i + 12]));
        four[0] + four[2] + (four[1] + four[3])
    }
}

/// Numbers a family of features or outputs, such as "led or not, by how many I hold".
#[derive(Clone, Copy)]
pub struct Family<const N: usize> {
    start: usize,
    sizes: [usize; N],
}

impl<const N: usize> Family<N> {
    pub const fn new(start: usize, sizes: [usize; N]) -> Self {
        Family { start, sizes }
    }

    /// Where the next family may start.
    pub const fn end(&self) -> usize {
        let (mut members, mut part) = (1, 0);
        while part < N {
            members *= self.sizes[part];
            part += 1;
        }
        self.start + members
    }

    #[inline]
    pub fn at(&self, parts: [usize; N]) -> u16 {
        debug_assert!(parts.iter().zip(self.sizes).all(|(&part, size)| part < size));
        let place = (0..N).fold(0, |place, i| place * self.sizes[i] + parts[i]);
        (self.start + place) as u16
    }
}

pub type Features = ArrayVec<u16, 48>;

pub struct Layers {
    pub first: [Row; WIDTH],
    pub second: Row,
}

impl Layers {
    /// The first layer's units that are not zero, and their values. Most are zero.
    #[inline]
    pub fn active(&self) -> impl Iterator<Item = (usize, f32)> {
        self.first.iter().enumerate().flat_map(|(place, row)| {
            let mut lanes = (0..LANES).fold(0u64, |bits, i| bits | ((row.0[i] > 0.0) as u64) << i);
            std::iter::from_fn(move || {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes.wrapping_sub(1);
                (lane < LANES).then(|| (place * LANES + lane, row.0[lane]))
            })
        })
    }
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub features: usize,
    pub outputs: usize,
}

/// Where each part of a network is among its rows. The second layer's weights come first.
impl Shape {
    pub const BIAS: usize = WIDTH * LANES;

    pub fn output(&self, output: u16) -> usize {
        Self::BIAS + 1 + output as usize
    }

    pub fn feature(&self, feature: u16) -> usize {
        Self::BIAS + 1 + self.outputs + WIDTH * feature as usize
    }

    pub fn rows(&self) -> usize {
        self.feature(self.features as u16)
    }
}

#[derive(Clone)]
pub struct Net {
    pub shape: Shape,
    pub rows: Vec<Row>,
}

impl Net {
    pub fn zeros(shape: Shape) -> Net {
        let rows = vec![Row::ZERO; shape.rows()];
        Net { shape, rows }
    }

    pub fn from_bytes(shape: Shape, bytes: &[u8]) -> Net {
        let mut net = Net::zeros(shape);
        let (stored, _) = bytes.as_chunks::<2>();
        assert_eq!(stored.len(), shape.rows() * LANES, "these weights are of another shape");
        for (weight, &pair) in net.weights().zip(stored) {
            *weight = i16::from_le_bytes(pair) as f32 * STEP;
        }
        net
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let weights = self.rows.iter().flat_map(|row| row.0);
        let steps = weights.map(|weight| (weight / STEP).round() as i16);
        steps.flat_map(i16::to_le_bytes).collect()
    }

    pub fn weights(&mut self) -> impl Iterator<Item = &mut f32> {
        self.rows.iter_mut().flat_map(|row| &mut row.0)
    }

    pub fn forward(&self, features: &[u16]) -> Layers {
        let mut layers = Layers { first: [Row::ZERO; WIDTH], second: Row::ZERO };
        for (place, row) in layers.first.iter_mut().enumerate() {
            let terms = features.iter().map(|&feature| (self.shape.feature(feature) + place, 1.0));
            self.sum_and_rectify(terms, row);
        }
        let mut active = ArrayVec::<_, { Shape::BIAS + 1 }>::from_iter([(Shape::BIAS, 1.0)]);
        layers.active().for_each(|unit| active.push(unit));
        self.sum_and_rectify(active.iter().copied(), &mut layers.second);
        layers
    }

    /// Each term is a row and its factor.
    #[inline(always)]
    fn sum_and_rectify(&self, terms: impl Iterator<Item = (usize, f32)> + Clone, into: &mut Row) {
        for (part, into) in into.0.chunks_exact_mut(AT_ONCE).enumerate() {
            let mut sums = [0.0; AT_ONCE];
            for (row, times) in terms.clone() {
                let weights = &self.rows[row].0[part * AT_ONCE..][..AT_ONCE];
                sums = std::array::from_fn(|i| sums[i] + times * weights[i]);
            }
            for (into, sum) in into.iter_mut().zip(sums) {
                *into = if sum < 0.0 { 0.0 } else { sum };
            }
        }
    }

    pub fn output(&self, layers: &Layers, output: u16) -> f32 {
        self.rows[self.shape.output(output)].dot(&layers.second)
    }
}

/// Turns scores into chances, in place.
pub fn softmax(scores: &mut [f32]) {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - best).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}
