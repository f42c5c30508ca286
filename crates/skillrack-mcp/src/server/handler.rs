//! Routes MCP's methods, and tells clients of changes.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, DiscoverResult, GetPromptRequestParams, GetPromptResponse,
    GetSkillRequestParams, GetSkillResult, Implementation, InitializeRequestParams, InitializeResult,
    ListPromptsResult, ListResourcesResult, ListSkillsResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceDirectoryRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities,
    ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;

use super::{Server, prompts};

type Context = RequestContext<RoleServer>;
type Paged = Option<PaginatedRequestParams>;

fn cursor(request: &Paged) -> Option<&str> {
    request.as_ref()?.cursor.as_deref()
}

impl Server {
    fn changes_from_now(&self) -> watch::Receiver<()> {
        let mut changes = self.0.changes.clone();
        changes.mark_unchanged();
        changes
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_skills_with_directory_read();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("skillrack", env!("CARGO_PKG_VERSION")))
    }

    // `rmcp` asks for `get_info` on many requests, so only the two greetings render the instructions.
    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        context.peer.set_peer_info(request.clone());
        Ok(self.negotiate_initialize(&request)?.with_instructions(self.instructions(&self.0.catalog.last())))
    }

    async fn discover(&self, _: Context) -> Result<DiscoverResult, ErrorData> {
        let info = self.get_info().with_instructions(self.instructions(&self.0.catalog.last()));
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info))
    }

    async fn list_tools(&self, _: Paged, _: Context) -> Result<ListToolsResult, ErrorData> {
        self.with_catalog(async |server, catalog| Ok(ListToolsResult::with_all_items(server.tools(catalog))))
            .await
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        self.with_catalog(async |server, catalog| server.call(catalog, request).await).await.map(Into::into)
    }

    async fn list_prompts(&self, request: Paged, _: Context) -> Result<ListPromptsResult, ErrorData> {
        self.with_catalog(async move |_, catalog| prompts::list(catalog, cursor(&request))).await
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        self.with_catalog(async |server, catalog| server.prompt(catalog, request).await).await.map(Into::into)
    }

    async fn list_skills(&self, request: Paged, _: Context) -> Result<ListSkillsResult, ErrorData> {
        self.with_catalog(async move |server, catalog| server.skills(catalog, cursor(&request)).await).await
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: Context,
    ) -> Result<GetSkillResult, ErrorData> {
        self.with_catalog(async move |server, catalog| server.skill(catalog, &request.uri).await).await
    }

    async fn list_resources(&self, request: Paged, _: Context) -> Result<ListResourcesResult, ErrorData> {
        self.with_catalog(async move |server, catalog| server.resources(catalog, cursor(&request)).await)
            .await
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        self.with_catalog(async move |server, catalog| server.read(catalog, &request.uri).await)
            .await
            .map(Into::into)
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.with_catalog(async move |server, catalog| {
            server.directory(catalog, &request.uri, request.cursor.as_deref()).await
        })
        .await
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        // `rmcp` narrows this to the capabilities.
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let (mut changes, sink) = (self.changes_from_now(), context.sink());
        loop {
            tokio::select! {
                () = context.cancelled() => return Ok(()),
                // The sink refuses what the client did not ask for.
                Ok(()) = changes.changed() => drop(tokio::join!(
                    sink.notify_tool_list_changed(),
                    sink.notify_prompt_list_changed(),
                    sink.notify_resource_list_changed(),
                )),
            }
        }
    }

    /// Clients of the older handshakes are notified unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let (mut changes, peer) = (self.changes_from_now(), context.peer);
        tokio::spawn(async move {
            while changes.changed().await.is_ok() && !peer.is_transport_closed() {
                drop(tokio::join!(
                    peer.notify_tool_list_changed(),
                    peer.notify_prompt_list_changed(),
                    peer.notify_resource_list_changed()
                ));
            }
        });
    }
}
