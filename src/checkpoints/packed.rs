//! LangGraph's MessagePack as JSON.

use rmpv::ValueRef as Packed;
use serde_json::Value;

const DEPTH: usize = 100;
/// Extension types. The others hold a module, a class and what the object is made from.
const FROM_ARGUMENTS: i8 = 1;
const NUMPY_ARRAY: i8 = 6;
const DELTA_SNAPSHOT: i8 = 7;

/// What is damaged or nested too deep becomes null.
pub fn unpack(bytes: &[u8]) -> Value {
    unpack_at(bytes, 0)
}

fn unpack_at(mut bytes: &[u8], depth: usize) -> Value {
    rmpv::decode::read_value_ref_with_max_depth(&mut bytes, 2 * DEPTH)
        .map_or(Value::Null, |value| plain(value, depth))
}

fn plain(value: Packed, depth: usize) -> Value {
    let inner = |value| plain(value, depth + 1);
    match value {
        _ if depth > DEPTH => Value::Null,
        Packed::Nil => Value::Null,
        Packed::Binary(bytes) => format!("<{} bytes>", bytes.len()).into(),
        Packed::Boolean(switch) => switch.into(),
        Packed::Integer(number) => number.as_i64().map_or(number.as_u64().into(), Value::from),
        Packed::F32(number) => number.into(),
        Packed::F64(number) if !number.is_finite() => number.to_string().into(),
        Packed::F64(number) => number.into(),
        Packed::String(text) => text.into_str().into(),
        Packed::Array(items) => items.into_iter().map(inner).collect(),
        Packed::Map(members) => {
            let name = |key| match inner(key) {
                Value::String(name) => name,
                other => other.to_string(),
            };
            Value::Object(
                members.into_iter().map(|(key, value)| (name(key), inner(value))).collect(),
            )
        }
        Packed::Ext(kind, bytes) => object(kind, unpack_at(bytes, depth + 1)),
    }
}

fn object(kind: i8, parts: Value) -> Value {
    match (kind, parts) {
        (DELTA_SNAPSHOT, value) => value,
        (NUMPY_ARRAY, parts) => format!("<NumPy array of shape {}>", parts[1]).into(),
        (_, parts) if parts[1] == "SecretStr" || parts[1] == "SecretBytes" => "********".into(),
        (FROM_ARGUMENTS, parts) if parts[1] != "Send" => {
            let arguments =
                Vec::from_iter(parts[2].as_array().into_iter().flatten().map(Value::to_string));
            format!("{}({})", parts[1].as_str().unwrap_or_default(), arguments.join(", ")).into()
        }
        (_, Value::Array(mut parts)) if parts.len() >= 3 => parts.swap_remove(2),
        (_, other) => other,
    }
}
