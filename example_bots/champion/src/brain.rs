//! The two networks for one number of players, as `train` leaves them in weights/.

use crate::net::{LANES, Net};
use crate::{critic, policy};

#[derive(Clone)]
pub struct Brain {
    pub policy: Net,
    pub critic: Net,
    /// A policy that was fitted to the moves of one bot, for training and searching against it.
    pub imitation: Option<Net>,
}

impl Brain {
    pub fn trained(players: usize) -> Brain {
        Brain::from_bytes(match players {
            2 => include_bytes!("../weights/2.bin"),
            _ => include_bytes!("../weights/4.bin"),
        })
    }

    pub fn from_bytes(bytes: &[u8]) -> Brain {
        let (policy, critic) = bytes.split_at(policy::SHAPE.rows() * LANES * size_of::<i16>());
        Brain {
            policy: Net::from_bytes(policy::SHAPE, policy),
            critic: Net::from_bytes(critic::SHAPE, critic),
            imitation: None,
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [self.policy.to_bytes(), self.critic.to_bytes()].concat()
    }
}
