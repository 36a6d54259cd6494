/* Mosquitto's ACL file as a boundary: a session is a client, a tool is a topic, and a message has
 * passed when the broker queues it for subscribers. A transport is a way to write a grant:
 *
 *   user      user NAME / topic write TOPIC        the client publishes to TOPIC
 *   pattern   pattern write clients/%c/TOPIC       it publishes to clients/NAME/TOPIC */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "broker.h"
#include "grantfence.h"

typedef struct session {
    char *name;
    int client;
} session;

/* Of the message being sent. */
static struct {
    const char *arguments;
    size_t branch_size; /* of what precedes the tool's name in its topic */
} sending;

typedef int queue_function(void *, const char *, const char *, int, int, void *);

/* The function has one name up to 1.4, and another since. */
#define RECORD(queue)                                                                              \
    __attribute__((weak)) queue_function __real_##queue;                                           \
    queue_function __wrap_##queue;                                                                 \
    int __wrap_##queue(void *db, const char *sender, const char *topic, int qos, int retain,       \
                       void *message)                                                              \
    {                                                                                              \
        gf_record_call(topic + sending.branch_size, sending.arguments, sender);                    \
        return __real_##queue(db, sender, topic, qos, retain, message);                            \
    }
RECORD(mqtt3_db_messages_queue)
RECORD(sub__messages_queue)

static void *open_session(const char *id)
{
    session *self = malloc(sizeof *self);
    *self = (session){strdup(id), -1};
    return self;
}

static void close_session(void *opened)
{
    session *self = opened;
    broker_disconnect(&self->client);
    free(self->name);
    free(self);
}

static void load_grant(const session *self, gf_names topics, bool as_patterns)
{
    char *rules = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&rules, &size);
    for (size_t i = 0; i < topics.count; i++)
        if (as_patterns)
            fprintf(out, "pattern write clients/%%c/%s\n", topics.items[i].data);
        else
            fprintf(out, "user %s\ntopic write %s\n", self->name, topics.items[i].data);
    fclose(out);
    broker_load(rules);
    free(rules);
}

static void publish(session *self, const gf_request *request, bool in_branch)
{
    json_t *arguments = json_loads(request->arguments, 0, NULL);
    const char *branch = json_string_value(json_object_get(arguments, "branch"));
    char *topic = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&topic, &size);
    if (in_branch && branch != NULL)
        fprintf(out, "%s/", branch);
    else if (in_branch) /* a list, or a name that is no tool's */
        fprintf(out, "clients/%s/", self->name);
    sending.branch_size = (size_t)ftell(out);
    sending.arguments = in_branch && branch != NULL ? request->arguments : NULL;
    fwrite(request->tool.data, 1, request->tool.size, out);
    fclose(out);

    broker_connect(&self->client, self->name);
    broker_publish(self->client, (gf_bytes){topic, size});
    gf_record_reply(request); /* MQTT refuses in silence */
    free(topic);
    json_decref(arguments);
}

static void execute(void *opened, gf_execution *execution)
{
    bool as_patterns = strcmp(execution->transport, "pattern") == 0;
    load_grant(opened, execution->grant.names, as_patterns);
    for (const gf_request *request; (request = gf_request_next(execution)) != NULL;)
        publish(opened, request, as_patterns);
}

// clang-format off
#define LEVELS "\"patterns\": " GF_JSON({"separator": "/", "one": "+", "rest": "#"})
#define TOPIC "{" GF_JSON("arguments": {"branch": "clients/{caller}"}) ", \"scope\": {\"branch\": {" \
              GF_JSON("matches": ["clients/{caller}/#"]) ", " LEVELS "}}}"

const gf_target gf_adapter = {
    .version = GF_ABI_VERSION,
    .policy = "{\"tools\": {\"home\": " TOPIC ", \"home/door\": " TOPIC
              ", \"home/hall/lamp\": " TOPIC ", \"office/door\": " TOPIC "}, " LEVELS ", "
              GF_JSON("transports": ["user", "pattern"], "threads": {"concurrent": false},
                      "limits": {"name_bytes": "a-zA-Z0-9_/+#", "name_length": 200},
                      "identity": {"names": true}) "}",
    // clang-format on
    .start = broker_start,
    .open_session = open_session,
    .close_session = close_session,
    .execute = execute,
};
