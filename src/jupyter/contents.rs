use reqwest::{Method, RequestBuilder, StatusCode};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::{Server, ServerError};

/// What identifies one version of a file.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Stamp {
    last_modified: Option<String>,
    pub hash: Option<String>,
    pub size: Option<usize>,
    pub writable: bool,
}

impl Stamp {
    /// Compares without the hash, which Jupyter's own answer to a save lacks.
    pub fn is_version_of(&self, other: &Self) -> bool {
        (&self.last_modified, self.size) == (&other.last_modified, other.size)
    }
}

#[derive(Deserialize)]
struct Saved {
    #[serde(flatten)]
    stamp: Stamp,
    /// Of what our extension has written.
    langstage_hash: Option<String>,
}

impl Server {
    fn contents(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, ["contents"].into_iter().chain(path.split('/')))
    }

    /// `None` if there is no such file.
    pub async fn stamp(&self, path: &str) -> Result<Option<Stamp>, ServerError> {
        match self
            .json(self.contents(Method::GET, path).query(&[("content", 0), ("hash", 1)]))
            .await
        {
            Err(error) if error.is_status(StatusCode::NOT_FOUND) => Ok(None),
            stamp => stamp.map(Some),
        }
    }

    /// The notebook as the server reads it, with each code cell's trust.
    pub async fn notebook(&self, path: &str) -> Result<Vec<u8>, ServerError> {
        #[derive(Deserialize)]
        struct Model<'a> {
            #[serde(borrow)]
            content: &'a RawValue,
        }
        let body =
            self.bytes(self.contents(Method::GET, path).query(&[("type", "notebook")])).await?;
        Ok(self.parse::<Model>(&body)?.content.get().into())
    }

    pub async fn text(&self, path: &str) -> Result<String, ServerError> {
        #[derive(Deserialize)]
        struct Model {
            content: String,
        }
        let request =
            self.contents(Method::GET, path).query(&[("type", "file"), ("format", "text")]);
        Ok(self.json::<Model>(request).await?.content)
    }

    /// `None` if our extension finds that the file's hash is not `if_hash`. A missing file's is empty.
    pub async fn save_notebook(
        &self,
        path: &str,
        notebook: &str,
        if_hash: Option<&str>,
    ) -> Result<Option<Stamp>, ServerError> {
        let if_hash = json!(if_hash);
        let body = format!(
            r#"{{"type":"notebook","format":"json","langstage_if_hash":{if_hash},"content":{notebook}}}"#
        );
        let request = self.contents(Method::PUT, path).header("Content-Type", "application/json");
        match self.json(request.body(body)).await {
            Err(error) if error.is_status(StatusCode::PRECONDITION_FAILED) => Ok(None),
            saved => {
                saved.map(|Saved { stamp, langstage_hash: hash }| Some(Stamp { hash, ..stamp }))
            }
        }
    }

    pub async fn save_text(&self, path: &str, text: &str) -> Result<(), ServerError> {
        let model = json!({ "type": "file", "format": "text", "content": text });
        self.send(self.contents(Method::PUT, path).json(&model)).await.map(drop)
    }

    pub async fn create_parents(&self, path: &str) -> Result<(), ServerError> {
        for (end, _) in path.match_indices('/') {
            let folder = &path[..end];
            let creation = self.contents(Method::PUT, folder).json(&json!({ "type": "directory" }));
            match self.send(self.contents(Method::GET, folder).query(&[("content", 0)])).await {
                Err(error) if error.is_status(StatusCode::NOT_FOUND) => self.send(creation).await,
                found => found,
            }?;
        }
        Ok(())
    }

    pub async fn delete(&self, path: &str) -> Result<(), ServerError> {
        self.send(self.contents(Method::DELETE, path)).await.map(drop)
    }
}
