//! How a network learns: back-propagation, and Adam.

use crate::features::TABLE_FEATURES;
use crate::net::{LANES, Layers, Net, Row, Shape, WIDTH};
use fastrand::Rng;

const MOMENTUM: f32 = 0.9;
const MEMORY: f32 = 0.995;

pub fn untaught(shape: Shape, rng: &mut Rng) -> Net {
    let mut net = Net::zeros(shape);
    // Other features start at zero, so that those which never occur stay there and pack small.
    let of_table = shape.feature(0)..shape.feature(TABLE_FEATURES as u16);
    for row in (0..Shape::BIAS).chain(of_table) {
        net.rows[row].0.fill_with(|| (rng.f32() - 0.5) * 0.3);
    }
    net
}

/// What one network has been taught, and has yet to take in.
pub struct Student {
    /// Which way each weight should move, summed since the last step.
    slope: Net,
    mean: Net,
    mean_square: Net,
    steps: i32,
}

impl Student {
    pub fn new(shape: Shape) -> Student {
        let zeros = Net::zeros(shape);
        let (slope, mean, mean_square) = (zeros.clone(), zeros.clone(), zeros);
        Student { slope, mean, mean_square, steps: 0 }
    }

    /// Notes that for these features each of these outputs should rise by so much.
    pub fn teach(&mut self, net: &Net, features: &[u16], layers: &Layers, rises: &[(u16, f32)]) {
        let (shape, rows, slopes) = (net.shape, &net.rows, &mut self.slope.rows);
        let mut second = Row::ZERO;
        for &(output, rise) in rises {
            second.add(&rows[shape.output(output)], rise);
            slopes[shape.output(output)].add(&layers.second, rise);
        }
        for (slope, value) in second.0.iter_mut().zip(layers.second.0) {
            *slope = if value > 0.0 { *slope } else { 0.0 };
        }
        slopes[Shape::BIAS].add(&second, 1.0);

        let mut first = [Row::ZERO; WIDTH];
        layers.active().for_each(|(unit, value)| {
            first[unit / LANES].0[unit % LANES] = rows[unit].dot(&second);
            slopes[unit].add(&second, value);
        });
        for &feature in features {
            for (slope, row) in slopes[shape.feature(feature)..].iter_mut().zip(&first) {
                slope.add(row, 1.0);
            }
        }
    }

    pub fn step(&mut self, net: &mut Net, rate: f32) {
        self.steps += 1;
        let rate = rate * (1.0 - MEMORY.powi(self.steps)).sqrt();
        for (place, row) in net.rows.iter_mut().enumerate() {
            let slope = std::mem::replace(&mut self.slope.rows[place], Row::ZERO);
            if slope.dot(&slope) == 0.0 {
                continue; // a feature that did not occur
            }
            let (mean, square) =
                (&mut self.mean.rows[place].0, &mut self.mean_square.rows[place].0);
            for i in 0..LANES {
                // The specks keep a dead unit's numbers from becoming subnormal, which is slow.
                mean[i] = MOMENTUM * mean[i] + (1.0 - MOMENTUM) * slope.0[i] + 1e-20;
                square[i] = MEMORY * square[i] + (1.0 - MEMORY) * slope.0[i].powi(2) + 1e-20;
                row.0[i] += rate * mean[i] / (square[i].sqrt() + 1e-4);
            }
        }
    }
}
