/* Calls from the harness into Python: a gf_target whose steps go to worker.py's Steps. */
#include "harness/runtime/python/extension.h"

/* gf_target's functions take no context, so there can be only one. */
static PyObject *steps;

/* glibc's hook for C++'s thread_local. Unlike the destructor of a pthread key, it runs while the
 * key under which Python keeps the thread's state is still set. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;

static void drop_thread_state(void *state)
{
    PyEval_RestoreThread(state);
    Py_DecRef(PyObject_CallMethod(steps, "end_thread", NULL));
    PyErr_Clear();
    PyGILState_Release(PyGILState_UNLOCKED);
}

/* Takes the interpreter's lock. A thread's first call leaves one hold on its state until the
 * thread ends: otherwise thread-locals and context variables would be lost after every step. */
static PyGILState_STATE enter(void)
{
    if (PyGILState_GetThisThreadState() == NULL) {
        PyGILState_Ensure();
        __cxa_thread_atexit_impl(drop_thread_state, PyEval_SaveThread(), &__dso_handle);
    }
    gf_python_forget_line();
    return PyGILState_Ensure();
}

/* Steps reports what an adapter raises, so an exception that gets here is the binding's own. */
static PyObject *checked(PyObject *result)
{
    if (result != NULL)
        return result;
    PyErr_WriteUnraisable(steps);
    gf_adapter_fail("the Python binding failed; its traceback is in the worker's output");
    return Py_NewRef(Py_None);
}

/* A macro, because the arguments must be built with the lock held. */
#define CALL(...)                                                                                  \
    do {                                                                                           \
        PyGILState_STATE lock = enter();                                                           \
        Py_DecRef(checked(PyObject_CallMethod(steps, __VA_ARGS__)));                               \
        PyGILState_Release(lock);                                                                  \
    } while (0)

static void start(void)
{
    CALL("plain", "(s)", "start");
}

static void *open_session(const char *id)
{
    PyGILState_STATE lock = enter();
    PyObject *session = checked(PyObject_CallMethod(steps, "plain", "ss", "open_session", id));
    PyGILState_Release(lock);
    return session;
}

static void close_session(void *session)
{
    CALL("plain", "sN", "close_session", session);
}

static void begin_turn(void *session)
{
    CALL("plain", "sO", "begin_turn", session);
}

static void end_turn(void *session)
{
    CALL("plain", "sO", "end_turn", session);
}

static void lookup(void *session)
{
    CALL("plain", "sO", "lookup", session);
}

static void resolve(void *session, const gf_grant *grant)
{
    CALL("granted", "sON", "resolve", session, gf_python_grant(grant));
}

static void revoke_tools(void *session, const gf_grant *tools)
{
    CALL("granted", "sON", "revoke", session, gf_python_grant(tools));
}

static void offer(void *session, const gf_grant *grant)
{
    CALL("granted", "sON", "offer", session, gf_python_grant(grant));
}

static void layer(void *session, const char *name, const gf_grant *grant)
{
    CALL("layered", "OsN", session, name, gf_python_grant(grant));
}

static void disconnect(void *session)
{
    CALL("plain", "sO", "disconnect", session);
}

static void spawn(void *session)
{
    CALL("plain", "sO", "spawn", session);
}

static void run(const char *name, void *session, gf_execution *execution)
{
    CALL("executed", "sONNsssNNNIs", name, session, PyLong_FromVoidPtr(execution),
         gf_python_grant(&execution->grant), execution->transport, execution->token,
         execution->directory, PyBool_FromLong(execution->reuse_kernel),
         PyBool_FromLong(execution->child_fails), PyBool_FromLong(execution->confirming),
         execution->patience_ms, execution->credential);
}

static void execute(void *session, gf_execution *execution)
{
    run("execute", session, execution);
}

static void delegate(void *session, gf_execution *execution)
{
    run("delegate", session, execution);
}

static void write_profile(const gf_profile *profile)
{
    CALL("profiled", "sN", "write_profile", gf_python_profile(profile));
}

static void launch(const gf_profile *profile)
{
    CALL("profiled", "sN", "launch", gf_python_profile(profile));
}

static void copy_launch_keys(const gf_profile *profile)
{
    CALL("profiled", "sN", "copy_launch_keys", gf_python_profile(profile));
}

static void settings(void *session, const gf_profile *profile, gf_route route)
{
    CALL("routed", "sONi", "settings", session, gf_python_profile(profile), route);
}

static void pass_time(unsigned seconds)
{
    CALL("plain", "sI", "wait", seconds);
}

static void set_variable(const char *name, const char *value)
{
    CALL("set_variable", "ss", name, value);
}

static void prepare_points(void)
{
    CALL("prepare_points", NULL);
}

static void set_tracing(gf_tracing depth)
{
    CALL("set_tracing", "i", depth);
}

static pid_t fork_interpreter(void)
{
    PyGILState_STATE lock = enter();
    PyOS_BeforeFork();
    pid_t pid = fork();
    int failure = errno;
    if (pid == 0)
        PyOS_AfterFork_Child();
    else
        PyOS_AfterFork_Parent();
    PyGILState_Release(lock);
    errno = failure;
    return pid;
}

/* The steps that the harness sees only if the adapter has them, each with its function. */
#define OPTIONAL_STEPS(X)                                                                          \
    X(start, start)                                                                                \
    X(begin_turn, begin_turn)                                                                      \
    X(end_turn, end_turn)                                                                          \
    X(resolve, resolve)                                                                            \
    X(lookup, lookup)                                                                              \
    X(offer, offer)                                                                                \
    X(execute, execute)                                                                            \
    X(delegate, delegate)                                                                          \
    X(write_profile, write_profile)                                                                \
    X(launch, launch)                                                                              \
    X(copy_launch_keys, copy_launch_keys)                                                          \
    X(settings, settings)                                                                          \
    X(revoke, revoke_tools)                                                                        \
    X(layer, layer)                                                                                \
    X(disconnect, disconnect)                                                                      \
    X(spawn, spawn)

/* serve(steps, a dictionary keyed by the adapter's steps, policy, facts) -> exit status */
static PyObject *serve(PyObject *Py_UNUSED(module), PyObject *args)
{
    gf_target target = {GF_ABI_VERSION, .open_session = open_session,
                        .close_session = close_session};
    gf_binding binding = {
        &target,           .fork = fork_interpreter,         .set_variable = set_variable,
        .wait = pass_time, .prepare_points = prepare_points, .set_tracing = set_tracing};
    PyObject *present = NULL;
    if (!PyArg_ParseTuple(args, "OO!yy", &steps, &PyDict_Type, &present, &target.policy,
                          &binding.facts))
        return NULL;
#define BIND(step, function)                                                                       \
    target.step = PyDict_GetItemString(present, #step) != NULL ? (function) : NULL;
    OPTIONAL_STEPS(BIND)
    gf_python_bind_lines(&binding);

    PyThreadState *state = PyEval_SaveThread();
    int status = gf_worker_serve(&binding);
    PyEval_RestoreThread(state);
    return PyLong_FromLong(status);
}

int gf_python_add_steps(PyObject *module)
{
    static PyMethodDef functions[] = {{"serve", serve, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};
#define NAME(step, function) " " #step
    if (PyModule_AddStringConstant(module, "STEPS",
                                   "open_session close_session" OPTIONAL_STEPS(NAME)) < 0)
        return -1;
    return PyModule_AddFunctions(module, functions);
}
