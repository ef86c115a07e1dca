"""The routes. Each has an explicit `name`, from which FastAPI derives its public OpenAPI operation id."""
