/* Gives each tenant of a Redis server a user, limited to the commands that it was granted and
 * to the keys that start with its name. */
#ifndef USERS_H
#define USERS_H

#include <hiredis/hiredis.h>
#include <stdbool.h>

/* The commands that a tenant can be given: a bit for each. */
typedef unsigned users_commands;

/* The bit of a command's name, or 0. */
users_commands users_command(const char *name, size_t size);
/* Makes `user`, or replaces its rules. Both return false if the server refuses or is gone. */
bool users_grant(redisContext *admin, const char *user, users_commands commands);
bool users_remove(redisContext *admin, const char *user);

#endif
