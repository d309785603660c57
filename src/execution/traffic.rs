//! The messages of an execution whose log has ids for them.

use crate::order::EventId;
use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Message {
    pub id: Value,
    pub send: EventId,
}

/// One process's taking of a message.
#[derive(Clone, Copy, Debug)]
pub struct Receipt {
    /// A position among the messages.
    pub message: u32,
    pub receive: EventId,
    /// That process had it already, so this is no new delivery.
    pub is_repeat: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Traffic {
    /// In order of process and rank, as are the receipts.
    pub messages: Vec<Message>,
    pub receipts: Vec<Receipt>,
    /// A receipt whose logged clock lacks its send, so that a cut can have one without the other.
    pub unordered: Option<Receipt>,
}

impl Traffic {
    pub fn message(&self, receipt: Receipt) -> &Message {
        &self.messages[receipt.message as usize]
    }

    pub fn deliveries(&self) -> impl Iterator<Item = Receipt> + Clone {
        self.receipts.iter().copied().filter(|receipt| !receipt.is_repeat)
    }
}
