current_user = None

def handle(request):
    global current_user
    current_user = request.user

def owns(record):
    return record.owner == current_user
