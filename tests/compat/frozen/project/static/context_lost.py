tenant = ContextVar("tenant", default="public")

def search(text):
    return query(tenant.get(), text)

def handle(request, pool):
    tenant.set(request.tenant)
    return pool.submit(search, request.text)
