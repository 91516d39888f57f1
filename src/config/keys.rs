//! The table of settings.

/// A setting's name, its variable and its key in TOML files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub field: &'static str,
    pub env: &'static str,
    pub toml: &'static str,
    /// As TOML: the default, or an example if the default is none.
    pub sample: &'static str,
    pub about: &'static str,
    /// A fault in it stops the launch, since the next layer would mean another agent, secret or mode.
    pub(super) strict: bool,
}

impl Key {
    pub fn is_secret(self) -> bool {
        [JUPYTER_TOKEN, AUTH_PASSWORD].contains(&self)
    }

    pub fn is_switch(self) -> bool {
        matches!(self.sample, "true" | "false")
    }

    pub(super) fn is_list(self) -> bool {
        self.sample.starts_with('[')
    }
}

macro_rules! keys {
    ($(#[$doc:meta])* $list:ident: $($name:ident $field:literal $toml:literal $sample:literal $($strict:ident)?, $about:literal;)*) => {
        $(pub const $name: Key = Key {
            field: $field,
            env: concat!("LANGSTAGE_", stringify!($name)),
            toml: $toml,
            sample: $sample,
            about: $about,
            strict: !stringify!($($strict)?).is_empty(),
        };)*
        $(#[$doc])*
        pub const $list: &[Key] = &[$($name),*];
    };
}

keys! {
    /// Those of every command.
    SHARED_KEYS:
    DEBUG "debug" "debug" "false", "Add Python's traceback to a graph's errors";
    AGENT_SPEC "agent_spec" "agent.spec" r#""agent.py:graph""# strict,
        "A LangGraph graph, as file.py:name, module:name or URL:name. Default: the built-in agent";
    AGENT_MODULE "agent_module" "agent.module" r#""langstage_jupyter.agent""# strict,
        "The agent's module, if there is no spec";
    AGENT_VARIABLE "agent_variable" "agent.variable" r#""graph""# strict,
        "The graph's name in that module. Default: agent, then graph";
    AGENT_MODE "agent_mode" "agent.mode" r#""auto""# strict,
        "What the built-in agent may do unasked: auto, ask or read_only";
    AGENT_MAX_STEPS "agent_max_steps" "agent.max_steps" "100",
        "Model calls in one turn of the built-in agent";
    WORKSPACE_ROOT "workspace_root" "workspace.root" r#"".""#,
        "The folder that the agent works in. It is created if need be";
    STATE_DIR "state_dir" "workspace.state_dir" r#""~/.cache/langstage-state""#,
        "Where threads are kept, which should be a local disk. Default: .langstage in the workspace";
    MODEL_NAME "model_name" "model.name" r#""anthropic:claude-sonnet-4-6""#,
        "The built-in agent's model, as provider:model";
    MODEL_TEMPERATURE "model_temperature" "model.temperature" "0.0",
        "From 0 to 1 for Anthropic, and to 2 for the rest. Some models get it only if you set it";
    MODEL_CONTEXT_TOKENS "model_context_tokens" "model.context_tokens" "32000",
        "The model's window, from 4000. Default: by the model's name, or as its server says";
    TASK_CONCURRENCY "task_concurrency" "tasks.concurrency" "3",
        "Background tasks that one server runs at once";
    JUPYTER_SERVER_URL "jupyter_server_url" "jupyter.server_url" r#""http://localhost:8888""# strict,
        "A Jupyter server for notebooks and kernels. Default: files, and kernels of our own";
    JUPYTER_TOKEN "jupyter_token" "jupyter.token" r#""""# strict,
        "That server's token. Default: JUPYTER_TOKEN, or at a launch a random one";
    EXECUTE_TIMEOUT "execute_timeout" "jupyter.execute_timeout" "300",
        "Seconds that a cell of the agent's may run";
    VIRTUAL_MODE "virtual_mode" "jupyter.virtual_mode" "true",
        "Without effect: tools always stay inside the workspace";
}

keys! {
    /// Those of the web stage, which other commands accept in a shared file.
    STAGE_KEYS:
    HOST "host" "server.host" r#""localhost""#, "The address to listen on";
    PORT "port" "server.port" "8050", "The port to listen on";
    CORS_ORIGINS "cors_origins" "server.cors_origins" r#"["https://app.example.com"]"#,
        "The sites that may use the API from a browser, or *. Default: those on localhost";
    ALLOWED_HOSTS "allowed_hosts" "server.allowed_hosts" r#"["*.example.com"]"#,
        "More names that a server on loopback answers to, such as a proxy's, or *";
    AUTH_USERNAME "auth_username" "auth.username" r#""admin""#, "The name to log in with";
    AUTH_PASSWORD "auth_password" "auth.password" r#""""# strict,
        "The password. Default: none on loopback, and a random one on any other address";
    TITLE "title" "ui.title" r#""LangStage""#, "The page's title. Default: the agent's name";
    SUBTITLE "subtitle" "ui.subtitle" r#""""#, "A line beside the title";
    AGENT_NAME "agent_name" "ui.agent_name" r#""Agent""#,
        "What the chat calls the agent. Default: its graph's name";
    WELCOME_MESSAGE "welcome_message" "ui.welcome_message" r#""""#, "Markdown for an empty chat";
    THEME "theme" "ui.theme" r#""auto""#, "light, dark or auto";
    ICON_URL "icon_url" "ui.icon_url" r#""logo.png""#,
        "An icon: a file, or an http(s) or data: URL";
    CUSTOM_CSS "custom_css" "ui.custom_css" r#""theme.css""#, "A style sheet to load last";
    SHOW_CANVAS "show_canvas" "ui.show_canvas" "true",
        "Show the Canvas tab. Default: if the agent has the canvas tools";
    SHOW_FILES "show_files" "ui.show_files" "true", "Show the Files tab";
    SAVE_WORKFLOW_PROMPT "save_workflow_prompt" "workflow.save_prompt" r#""""#,
        "What /save-workflow sends";
    RUN_WORKFLOW_PROMPT "run_workflow_prompt" "workflow.run_prompt" r#""""#,
        "What /run-workflow sends, with {filename} for the file";
    CREATE_WORKFLOW_PROMPT "create_workflow_prompt" "workflow.create_prompt" r#""""#,
        "What /create-workflow sends";
}

/// It has no key in TOML files.
pub const CELL_MEMORY_LIMIT_MB: Key = Key {
    field: "cell_memory_limit_mb",
    env: "LANGSTAGE_CELL_MEMORY_LIMIT_MB",
    toml: "",
    sample: "",
    about: "The resident memory at which a kernel of the web stage is ended. Default: half the machine's",
    strict: false,
};

pub fn all_keys() -> impl Iterator<Item = Key> + Clone {
    SHARED_KEYS.iter().chain(STAGE_KEYS).copied()
}

/// A `langstage.toml` in which every key is commented out.
pub fn template() -> String {
    let split = |key: &Key| key.toml.rsplit_once('.').unwrap_or(("", key.toml));
    let mut text = String::from(
        "# Settings of langstage and langstage-jupyter. Options and variables outrank this file.\n",
    );
    for keys in Vec::from_iter(all_keys()).chunk_by(|one, other| split(one).0 == split(other).0) {
        let section = split(&keys[0]).0;
        text.extend((!section.is_empty()).then(|| format!("\n[{section}]\n")));
        for key @ Key { about, sample, env, .. } in keys {
            text += &format!("\n# {about}.\n# {} = {sample}  # {env}\n", split(key).1);
        }
    }
    text
}
