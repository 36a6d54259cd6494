/* Mosquitto's own main(), on a thread that runs only while the adapter waits for it. */
#ifndef BROKER_H
#define BROKER_H

#include <stdbool.h>

#include "grantfence.h"

/* Starts it with an empty ACL file. */
void broker_start(void);
/* Replaces the ACL file, and has the broker read it again. */
void broker_load(const char *rules);
/* Connects with `name` as client id and user name, unless `*client` is still connected.
 * It is -1 at first, and when the broker turns the client away. */
void broker_connect(int *client, const char *name);
void broker_disconnect(int *client);
/* Returns once the broker has dealt with the message. */
void broker_publish(int client, gf_bytes topic);

#endif
