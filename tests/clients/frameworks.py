"""Real agent frameworks behind one interface, each with its adapter and the scripted model.

`chat()` starts a conversation with the one agent, and returns a coroutine function that takes a turn.
Imports wait until a test needs them, since they are slow and some read `QUIET` as they load.
"""

INSTRUCTIONS = "Be brief."

# No tracing, telemetry or banner.
QUIET = {
    "DO_NOT_TRACK": "1",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
    "PYDANTIC_AI_NO_BANNER": "1",
}


class OpenAIAgents:
    module = "openai_agents"

    def __init__(self, base_url):
        from agents import OpenAIChatCompletionsModel, set_tracing_disabled
        from openai import AsyncOpenAI

        set_tracing_disabled(True)
        self.model = OpenAIChatCompletionsModel("test", AsyncOpenAI(base_url=base_url, api_key="none"))

    def equip(self, toolkit, instructions=INSTRUCTIONS):
        from agents import Agent, RunConfig
        from skillrack.adapters.openai_agents import skill_matches, with_skills

        self.agent = with_skills(Agent("clerk", instructions=instructions, model=self.model), toolkit)
        self.config = RunConfig(call_model_input_filter=skill_matches(toolkit))

    def chat(self):
        from agents import Runner

        history = []

        async def say(text):
            items = [*history, {"role": "user", "content": text}]
            result = await Runner.run(self.agent, items, run_config=self.config)
            history[:] = result.to_input_list()
            return result.final_output

        return say


class LangChain:
    module = "langchain"

    def __init__(self, base_url):
        from langchain_openai import ChatOpenAI

        self.model = ChatOpenAI(model="test", base_url=base_url, api_key="none", use_responses_api=False)

    def equip(self, toolkit, instructions=INSTRUCTIONS):
        from langchain.agents import create_agent
        from skillrack.adapters.langchain import SkillsMiddleware

        self.agent = create_agent(
            self.model, system_prompt=instructions, middleware=[SkillsMiddleware(toolkit)]
        )

    def chat(self):
        history = []

        async def say(text):
            history[:] = (await self.agent.ainvoke({"messages": [*history, text]}))["messages"]
            return history[-1].text

        return say


class PydanticAI:
    module = "pydantic_ai"

    def __init__(self, base_url):
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        self.model = OpenAIChatModel("test", provider=OpenAIProvider(base_url=base_url, api_key="none"))

    def equip(self, toolkit, instructions=INSTRUCTIONS):
        from pydantic_ai import Agent
        from skillrack.adapters.pydantic_ai import SkillsCapability

        self.agent = Agent(self.model, instructions=instructions, capabilities=[SkillsCapability(toolkit)])

    def chat(self):
        history = []

        async def say(text):
            result = await self.agent.run(text, message_history=history)
            history[:] = result.all_messages()
            return result.output

        return say


class GoogleADK:
    module = "google_adk"

    def __init__(self, base_url):
        from google.adk.integrations.openai import OpenAILlm

        self.model = OpenAILlm(model="test", base_url=base_url, api_key="none")
        self.sessions = 0

    def equip(self, toolkit, instructions=INSTRUCTIONS):
        from google.adk.agents import Agent
        from google.adk.runners import InMemoryRunner
        from skillrack.adapters.google_adk import SkillsToolset

        agent = Agent(
            name="clerk", model=self.model, instruction=instructions, tools=[SkillsToolset(toolkit)]
        )
        self.runner = InMemoryRunner(agent)

    def chat(self):
        self.sessions += 1
        session_id = str(self.sessions)

        async def say(text):
            events = await self.runner.run_debug(text, session_id=session_id, quiet=True)
            return events[-1].content.parts[0].text

        return say


FRAMEWORKS = [OpenAIAgents, LangChain, PydanticAI, GoogleADK]
