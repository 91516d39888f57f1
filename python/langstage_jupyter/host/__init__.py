"""The process in which the engine runs a user's LangGraph graph."""
