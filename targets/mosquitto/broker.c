#include "broker.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { CONNECT = 0x10, PUBLISH = 0x30 };

int main(int count, char **words);
__typeof__(socket) __real_socket, __wrap_socket;
__typeof__(poll) __real_poll, __wrap_poll;
int __real_bind(int fd, const struct sockaddr *address, socklen_t size);
__typeof__(__real_bind) __wrap_bind;
int __wrap_getpeername(int fd, struct sockaddr *address, socklen_t *size);

static struct sockaddr_un listener = {.sun_family = AF_UNIX};
static char config_path[32], rules_path[32]; /* in the working folder, which is a scratch one */
static sem_t may_run, idle;

/* These releases listen only on TCP. A Unix socket in its place needs no port. */
int __wrap_socket(int domain, int type, int protocol)
{
    (void)domain, (void)protocol;
    return __real_socket(AF_UNIX, type, 0);
}

int __wrap_bind(int fd, const struct sockaddr *address, socklen_t size)
{
    (void)address, (void)size;
    unlink(listener.sun_path);
    return __real_bind(fd, (const struct sockaddr *)&listener, sizeof listener);
}

int __wrap_getpeername(int fd, struct sockaddr *address, socklen_t *size)
{
    (void)fd;
    struct sockaddr_in peer = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    memcpy(address, &peer, *size = sizeof peer);
    return 0;
}

/* Where the broker would wait, the adapter goes on. */
int __wrap_poll(struct pollfd *fds, nfds_t count, int timeout)
{
    (void)timeout;
    int ready = __real_poll(fds, count, 0);
    if (ready == 0) {
        sem_post(&idle);
        sem_wait(&may_run);
    }
    return ready;
}

static void settle(void)
{
    sem_post(&may_run);
    sem_wait(&idle);
}

static void *serve(void *unused)
{
    int status = main(3, (char *[]){(char[]){"mosquitto"}, (char[]){"-c"}, config_path, NULL});
    gf_adapter_fail("the broker ended with status %d", status);
    sem_post(&idle);
    return unused;
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    if (file == NULL || fputs(text, file) < 0 || fclose(file) != 0)
        gf_adapter_fail("cannot write %s", path);
}

void broker_start(void)
{
    char config[256];
    snprintf(listener.sun_path, sizeof listener.sun_path, "broker-%d.sock", (int)getpid());
    snprintf(config_path, sizeof config_path, "broker-%d.conf", (int)getpid());
    snprintf(rules_path, sizeof rules_path, "broker-%d.acl", (int)getpid());
    snprintf(config, sizeof config,
             "listener 1883 127.0.0.1\nuser root\nsys_interval 0\nlog_type error\nacl_file %s\n",
             rules_path);
    write_file(config_path, config);
    write_file(rules_path, "");
    /* Each turn of its loop clears a table with a row for every descriptor that it may have. */
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, 256});
    sem_init(&may_run, 0, 0);
    sem_init(&idle, 0, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, serve, NULL);
    sem_wait(&idle);
}

void broker_load(const char *rules)
{
    write_file(rules_path, rules);
    raise(SIGHUP);
    settle();
}

static void put_string(FILE *body, gf_bytes text)
{
    fputc((int)(text.size >> 8), body);
    fputc((int)text.size, body);
    fwrite(text.data, 1, text.size, body);
}

/* Sends an MQTT packet: its type, its length, `head`, and the strings. */
static void send_packet(int client, int type, gf_bytes head, const gf_bytes *strings, size_t count)
{
    char *packet = NULL;
    size_t size = 0, left = head.size;
    for (size_t i = 0; i < count; i++)
        left += 2 + strings[i].size;
    FILE *out = open_memstream(&packet, &size);
    fputc(type, out);
    for (; left > 127; left >>= 7)
        fputc((int)(left | 128), out);
    fputc((int)left, out);
    fwrite(head.data, 1, head.size, out);
    for (size_t i = 0; i < count; i++)
        put_string(out, strings[i]);
    fclose(out);
    send(client, packet, size, MSG_NOSIGNAL);
    free(packet);
    settle();
}

/* Drops what the broker has sent, and notices if it has hung up. */
static void drain(int *client)
{
    char bytes[64];
    ssize_t got;
    while ((got = recv(*client, bytes, sizeof bytes, MSG_DONTWAIT)) > 0)
        continue;
    if (got == 0 || errno != EAGAIN)
        broker_disconnect(client);
}

void broker_connect(int *client, const char *name)
{
    drain(client);
    if (*client >= 0)
        return;
    *client = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(*client, (const struct sockaddr *)&listener, sizeof listener) != 0)
        gf_adapter_fail("cannot connect to the broker: %s", strerror(errno));
    /* Version 3.1.1, with a user name and a clean session, and no keep-alive. */
    static const char head[] = "\0\4MQTT\4\x82\0\0";
    gf_bytes id = {name, strlen(name)};
    send_packet(*client, CONNECT, (gf_bytes){head, sizeof head - 1}, (gf_bytes[]){id, id}, 2);
    drain(client);
}

void broker_disconnect(int *client)
{
    if (*client < 0)
        return;
    close(*client);
    *client = -1;
    settle();
}

void broker_publish(int client, gf_bytes topic)
{
    send_packet(client, PUBLISH, (gf_bytes){"", 0}, &topic, 1);
}
