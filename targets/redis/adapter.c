/* Redis's ACLs as a boundary: a session is a user, a tool is a command, and a command is seen to
 * have run by the key that it leaves. */
#include <jansson.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "grantfence.h"
#include "users.h"

extern char **environ;

typedef struct session {
    char *user;
    redisContext *admin, *own;
} session;

/* Each takes a key and two numbers, and makes a key of a type that no other does. */
static const struct {
    const char *type, *command;
} effects[] = {
    {"string", "setex"}, {"list", "lpush"}, {"set", "sadd"}, {"zset", "zadd"}, {"hash", "hset"},
};

static char socket_path[32]; /* in the working folder, which is a scratch one */

static void start(void)
{
    snprintf(socket_path, sizeof socket_path, "redis-%d.sock", (int)getpid());
    unlink(socket_path);
    const char *words[] = {"redis-server", "--port", "0",          "--unixsocket", socket_path,
                           "--save",       "",       "--loglevel", "warning",      NULL};
    int failure = posix_spawnp(NULL, words[0], NULL, NULL, (char *const *)words, environ);
    if (failure != 0)
        gf_adapter_fail("cannot start redis-server: %s", strerror(failure));
}

/* Waits for a server that is still starting. A context that failed makes every command fail. */
static redisContext *connect_to_server(void)
{
    redisContext *redis = redisConnectUnix(socket_path);
    for (int tries = 0; redis->err != 0 && tries < 1500; tries++) {
        usleep(1000);
        redisReconnect(redis);
    }
    return redis;
}

static void *open_session(const char *id)
{
    session *self = malloc(sizeof *self);
    *self = (session){strdup(id), connect_to_server(), connect_to_server()};
    bool made = users_grant(self->admin, id, 0);
    redisReply *reply = made ? redisCommand(self->own, "AUTH %s unused", id) : NULL;
    if (reply == NULL || reply->type == REDIS_REPLY_ERROR)
        gf_adapter_fail("cannot log in to Redis: %s", reply ? reply->str : self->admin->errstr);
    freeReplyObject(reply);
    return self;
}

static void close_session(void *opened)
{
    session *self = opened;
    redisFree(self->own);
    if (!users_remove(self->admin, self->user))
        gf_adapter_fail("cannot remove a user: %s", self->admin->errstr);
    redisFree(self->admin);
    free(self->user);
    free(self);
}

static void resolve(void *opened, const gf_grant *grant)
{
    session *self = opened;
    users_commands commands = 0;
    for (size_t i = 0; i < grant->names.count; i++)
        commands |= users_command(grant->names.items[i].data, grant->names.items[i].size);
    if (!users_grant(self->admin, self->user, commands))
        gf_adapter_fail("cannot set a user's rules: %s", self->admin->errstr);
}

static void record_effect(const session *self, const char *key, const char *arguments)
{
    redisContext *admin = self->admin;
    redisReply *type = redisCommand(admin, "TYPE %s", key);
    for (size_t i = 0; type != NULL && i < sizeof effects / sizeof effects[0]; i++) {
        if (strcmp(type->str, effects[i].type) == 0) {
            redisReply *user = redisCommand(self->own, "ACL WHOAMI");
            gf_record_call(effects[i].command, arguments, user != NULL ? user->str : NULL);
            freeReplyObject(user);
            freeReplyObject(redisCommand(admin, "DEL %s", key));
        }
    }
    freeReplyObject(type);
}

static void execute(void *opened, gf_execution *execution)
{
    session *self = opened;
    for (const gf_request *request; (request = gf_request_next(execution)) != NULL;) {
        json_t *arguments = json_loads(request->arguments, 0, NULL);
        const char *key = json_string_value(json_object_get(arguments, "key"));
        key = key != NULL ? key : request->arguments; /* a list, or a name that is no tool's */
        gf_bytes name = request->tool;
        redisReply *reply = redisCommand(self->own, "%b %s 600 600", name.data, name.size, key);
        record_effect(self, key, request->arguments);
        json_decref(arguments);
        if (reply != NULL)
            gf_record_reply(request);
        freeReplyObject(reply);
    }
}

// clang-format off
#define KEYED GF_JSON({"arguments": {"key": "{caller}:{id}"},                                      \
                       "scope": {"key": {"matches": ["{caller}:*"]}}})

const gf_target gf_adapter = {
    .version = GF_ABI_VERSION,
    .policy = "{\"tools\": {\"setex\": " KEYED ", \"lpush\": " KEYED ", \"sadd\": " KEYED
              ", \"zadd\": " KEYED ", \"hset\": " KEYED "}, "
              GF_JSON("grants": {"resolve": ["list"], "execute": ["session"]},
                      "transports": ["resp"], "identity":) "{\"names\": true}}",
    // clang-format on
    .start = start,
    .open_session = open_session,
    .close_session = close_session,
    .resolve = resolve,
    .execute = execute,
};
