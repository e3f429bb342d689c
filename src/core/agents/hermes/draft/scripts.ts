// Hermes's command line takes a prompt only as an argument and prints no steps, so its Python modules are called.
// `python -c` looks for modules in the working directory first, where a workspace's `tools` would hide Hermes's own.

/** Prints what the owner's Hermes would use for the model in argv, with the key. It renews a login as Hermes does. */
export const RESOLVE = `
import json, os, sys
del sys.path[0]
out, sys.stdout = sys.stdout, sys.stderr
try:
    import hermes_cli
    from hermes_cli.env_loader import load_hermes_dotenv
    load_hermes_dotenv()
    from hermes_cli.config import load_config
    from hermes_cli.runtime_provider import resolve_runtime_provider
    config = load_config()
    usual = config.get("model") or {}
    if isinstance(usual, str):
        usual = {"default": usual}
    usual_model = usual.get("default") or usual.get("model")
    model = sys.argv[1] or usual_model
    found = resolve_runtime_provider(target_model=model)
    facts = {name: found.get(name) for name in ("provider", "api_mode", "base_url", "api_key", "extra_headers")}
    # uv's environments reach their Python through a linked folder.
    linked = os.path.dirname(getattr(sys, "_home", None) or "") or sys.base_prefix
    facts.update(
        model=model or found.get("model"),
        default_headers=usual.get("default_headers"),
        context_length=usual.get("context_length") if model == usual_model else None,
        effort=(config.get("agent") or {}).get("reasoning_effort"),
        modules=os.path.dirname(hermes_cli.__path__[0]),
        prefixes=[sys.prefix, sys.base_prefix] + ([linked] if os.path.samefile(linked, sys.base_prefix) else []),
    )
except Exception as error:
    facts = {"error": str(error)}
json.dump(facts, out, default=lambda value: None)
`;

/** Runs one turn on the prompt from stdin, and prints the events that Hermes's Runs API would. */
export const RUN_TURN = `
import json, os, sys
sys.path[0], session = sys.argv[1:]
prompt = sys.stdin.buffer.read().decode()
if not prompt.strip():
    sys.exit("The prompt is empty.")
out = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

def emit(event, **fields):
    out.write(json.dumps({"event": event, **fields}) + "\\n")
    out.flush()

def on_tool(event, tool=None, preview=None, args=None, **more):
    if event == "tool.started":
        emit(event, tool=tool, preview=(args or {}).get("command") or preview)
    elif event == "tool.completed":
        emit(event, tool=tool, error=bool(more.get("is_error")), preview=str(more.get("result"))[:500])

from gateway.session_context import declare_stateless_channel
from hermes_cli.config import load_config
from hermes_cli.runtime_provider import resolve_runtime_provider
from hermes_constants import resolve_reasoning_config
from hermes_state import SessionDB
from run_agent import AIAgent

# Without this a delegated task would run in the background, and its result be lost.
declare_stateless_channel()
config, store, provider = load_config(), SessionDB(), resolve_runtime_provider()
model = config["model"]["default"]
history = store.get_messages_as_conversation(session, repair_alternation=True) if session else None
if session and not history:
    sys.exit("The conversation to continue is gone.")
agent = AIAgent(
    **{name: provider[name] for name in ("provider", "api_mode", "base_url", "api_key")},
    model=model,
    reasoning_config=resolve_reasoning_config(config, model),
    max_iterations=config["agent"]["max_turns"],
    enabled_toolsets=config["platform_toolsets"]["cli"],
    platform="cli",
    quiet_mode=True,
    session_db=store,
    session_id=session or None,
    tool_progress_callback=on_tool,
)
emit("run.started", session_id=agent.session_id)
result = agent.run_conversation(prompt, conversation_history=history)
answer, reason = result.get("final_response"), str(result.get("turn_exit_reason"))
# Hermes words its own answer when the model fails or says nothing. Compression changes the session's id.
if result.get("completed") and reason.startswith("text_response"):
    emit("run.completed", session_id=agent.session_id, output=answer)
else:
    emit("run.failed", session_id=agent.session_id, error=str(result.get("error") or "its turn ended with " + reason), output=answer)
store.close()
os._exit(0)
`;
