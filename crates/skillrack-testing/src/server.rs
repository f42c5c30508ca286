use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::http::{Response, Uri};
use axum::serve::ListenerExt;
use futures::{StreamExt, stream};
use serde_json::Value;
use tokio::sync::oneshot;

use crate::wire;

/// What the scripted model does with one request.
#[derive(Debug, Clone)]
pub enum Step {
    /// Streams text, a word at a time.
    Say(String),
    /// Calls tools, each a name and its arguments. A string is sent as raw argument text.
    Call(Vec<(String, Value)>),
    /// Answers with an error status, a `Retry-After` value and a message.
    Fail(u16, Option<&'static str>, String),
    /// Streams some text, then ends the response with no closing event.
    Drop(String),
    /// Streams some text, then stays silent.
    Stall(String),
    /// Sends exactly these server-sent events.
    Raw(Vec<Value>),
}

impl Step {
    /// Streams text.
    pub fn say(text: &str) -> Self {
        Self::Say(text.to_owned())
    }

    /// Calls one tool.
    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::Call(vec![(tool.to_owned(), arguments)])
    }
}

/// A loopback server that speaks each provider's wire format, chosen by the request's path.
pub struct ModelServer {
    /// The base URL.
    pub url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    _stop_on_drop: oneshot::Sender<()>,
}

impl ModelServer {
    /// Plays the steps in order, one a request.
    pub fn playing(steps: impl IntoIterator<Item = Step>) -> Self {
        let mut steps = steps.into_iter().collect::<Vec<_>>().into_iter();
        Self::answering(move |_| {
            steps.next().unwrap_or_else(|| Step::Fail(400, None, "The script has ended".to_owned()))
        })
    }

    /// Chooses each step from the request's body.
    pub fn answering(script: impl FnMut(&Value) -> Step + Send + 'static) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (script, seen) = (Arc::new(Mutex::new(script)), Arc::clone(&requests));
        let app = axum::Router::new().fallback(move |uri: Uri, body: Bytes| async move {
            let request: Value = serde_json::from_slice(&body).unwrap();
            let step = script.lock().unwrap()(&request);
            let mut seen = seen.lock().unwrap();
            seen.push(request);
            respond(uri.path(), &step, seen.len())
        });
        let (stop, stopped) = oneshot::channel();
        // A runtime of its own lets plain tests, which wait for a child process, use it too.
        std::thread::spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener)
                    .unwrap()
                    .tap_io(|socket| socket.set_nodelay(true).unwrap());
                tokio::spawn(
                    axum::serve(listener, app.layer(axum::extract::DefaultBodyLimit::disable()))
                        .into_future(),
                );
                let _ = stopped.await;
            });
        });
        Self { url, requests, _stop_on_drop: stop }
    }

    /// The body of every request so far.
    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }
}

fn respond(path: &str, step: &Step, serial: usize) -> Response<Body> {
    let (text, calls) = match step {
        Step::Say(text) | Step::Drop(text) | Step::Stall(text) => (text.as_str(), &[][..]),
        Step::Call(calls) => ("", &calls[..]),
        Step::Raw(frames) => {
            let frames = wire::server_sent(frames.clone(), Vec::new());
            return Response::builder()
                .header("content-type", frames.content_type)
                .body(frames.content.concat().into())
                .unwrap();
        }
        Step::Fail(status, retry_after, message) => {
            let response = retry_after
                .iter()
                .fold(Response::builder(), |response, wait| response.header("retry-after", *wait));
            return response
                .status(*status)
                .body(serde_json::json!({ "error": { "message": message } }).to_string().into())
                .unwrap();
        }
    };
    let mut frames = wire::frames(path, text, calls, serial);
    if matches!(step, Step::Say(_) | Step::Call(_)) {
        frames.content.extend(frames.closing);
    }
    let silence = stream::pending().take(usize::from(matches!(step, Step::Stall(_))));
    let body = Body::from_stream(stream::iter(frames.content).chain(silence).map(Ok::<_, Infallible>));
    Response::builder().header("content-type", frames.content_type).body(body).unwrap()
}
