#include "users.h"

#include <string.h>

/* A name goes into a rule only from here: "@all" must not become "+@all". */
static const char *const rules[] = {"+setex", "+lpush", "+sadd", "+zadd", "+hset"};
enum { RULE_COUNT = sizeof rules / sizeof rules[0] };

/* ACL SETUSER adds to the rules that a user has. Building with -DNO_RESET forgets that. */
#ifdef NO_RESET
#define FIRST_RULE "on"
#else
#define FIRST_RULE "reset"
#endif

users_commands users_command(const char *name, size_t size)
{
    for (unsigned i = 0; i < RULE_COUNT; i++)
        if (strlen(rules[i] + 1) == size && memcmp(rules[i] + 1, name, size) == 0)
            return 1U << i;
    return 0;
}

static bool succeeded(redisReply *reply)
{
    bool ok = reply != NULL && reply->type != REDIS_REPLY_ERROR;
    freeReplyObject(reply);
    return ok;
}

/* A name goes into a pattern, so its wildcards are escaped. -DNO_ESCAPE forgets that. */
static bool write_key_rule(char *rule, size_t size, const char *user)
{
    if (2 * strlen(user) + sizeof "~:*" > size)
        return false;
    *rule++ = '~';
    for (; *user != '\0'; *rule++ = *user++) {
#ifndef NO_ESCAPE
        if (strchr("*?[]\\", *user) != NULL)
            *rule++ = '\\';
#endif
    }
    memcpy(rule, ":*", sizeof ":*");
    return true;
}

bool users_grant(redisContext *admin, const char *user, users_commands commands)
{
    enum { FIXED = 8 };
    char keys[256];
    if (!write_key_rule(keys, sizeof keys, user))
        return false;
    const char *words[FIXED + RULE_COUNT] = {"ACL", "SETUSER", user, FIRST_RULE,
                                             "on",  "nopass",  keys, "+acl|whoami"};
    int count = FIXED;
    for (unsigned i = 0; i < RULE_COUNT; i++)
        if (commands & 1U << i)
            words[count++] = rules[i];
    return succeeded(redisCommandArgv(admin, count, words, NULL));
}

bool users_remove(redisContext *admin, const char *user)
{
    return succeeded(redisCommand(admin, "ACL DELUSER %s", user));
}
