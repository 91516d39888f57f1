//! The Jupyter messaging protocol, apart from any transport, and what its messages add up to.

mod message;
mod outputs;
mod terminal;
mod widgets;

pub use message::{Channel, Message, Request, Status, Trace};
pub use outputs::{DisplayUpdate, Outputs};
pub use terminal::{drives_terminal, without_escapes};
pub use widgets::OutputWidgets;
