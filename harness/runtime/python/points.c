/* preempt.h for _grantfence_points.py and _grantfence_locks.py. */
#include "harness/runtime/python/extension.h"

#include "base/text.h"
#include "harness/runtime/late_handlers.h"
#include "harness/runtime/preempt.h"

/* site(file, function, line) */
static PyObject *get_site(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *file = NULL, *function = NULL;
    unsigned line = 0;
    if (!PyArg_ParseTuple(args, "ysI", &file, &function, &line))
        return NULL;
    uint64_t key = gf_hash(gf_hash(GF_HASH_START, &line, sizeof line), file, strlen(file));
    return PyLong_FromLong(gf_site_get(key, file, function, line));
}

static PyObject *reach(PyObject *Py_UNUSED(module), PyObject *site)
{
    return PyBool_FromLong(gf_point_reach((gf_site)PyLong_AsLong(site)));
}

static PyObject *pause_here(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    PyThreadState *state = PyEval_SaveThread();
    gf_point_pause();
    PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

static gf_access_kind kind_of(int writes)
{
    return writes ? GF_ACCESS_WRITE : GF_ACCESS_READ;
}

/* touch(site, writes, a hash for the object, a hash for its part or None for all, name, value) */
static PyObject *note_access(PyObject *Py_UNUSED(module), PyObject *args)
{
    gf_site site = 0;
    int writes = 0;
    unsigned long long hash = 0;
    PyObject *part = NULL;
    const char *name = NULL, *value = NULL;
    if (!PyArg_ParseTuple(args, "HpKOsz", &site, &writes, &hash, &part, &name, &value))
        return NULL;
    uint64_t offset =
        part == Py_None ? 0 : PyLong_AsUnsignedLongLongMask(part) % GF_ACCESS_SIZE_MAX;
    gf_access_note((gf_access){GF_NAMED_OBJECT(hash) + offset,
                               part == Py_None ? GF_ACCESS_SIZE_MAX : 1, kind_of(writes),
                               .site = site},
                   name, value);
    Py_RETURN_NONE;
}

/* touch_variable(site, writes, name) */
static PyObject *touch_variable(PyObject *Py_UNUSED(module), PyObject *args)
{
    gf_site site = 0;
    int writes = 0;
    const char *name = NULL;
    if (!PyArg_ParseTuple(args, "Hpy", &site, &writes, &name))
        return NULL;
    gf_access_variable(kind_of(writes), site, name);
    Py_RETURN_NONE;
}

/* taken(lock, site) */
static PyObject *taken(PyObject *Py_UNUSED(module), PyObject *const *args,
                       Py_ssize_t Py_UNUSED(count))
{
    gf_lock_taken((gf_lock){(uintptr_t)args[0], .site = (gf_site)PyLong_AsLong(args[1])});
    Py_RETURN_NONE;
}

static PyObject *released(PyObject *Py_UNUSED(module), PyObject *lock)
{
    gf_lock_released((uintptr_t)lock);
    Py_RETURN_NONE;
}

/* blocked(lock, site, timed, yields) -> whether to try again */
static PyObject *blocked(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *lock = NULL;
    gf_site site = 0;
    int timed = 0, yields = 0;
    if (!PyArg_ParseTuple(args, "OHpp", &lock, &site, &timed, &yields))
        return NULL;
    PyThreadState *state = PyEval_SaveThread();
    bool retry =
        gf_lock_blocked((gf_lock){(uintptr_t)lock, site, .timed = timed, .yields = yields});
    PyEval_RestoreThread(state);
    return PyBool_FromLong(retry);
}

/* deadlock([(step, where it waits, where the next step took that lock)]) */
static PyObject *deadlock(PyObject *Py_UNUSED(module), PyObject *ring)
{
    gf_link links[GF_WAITS_MAX];
    Py_ssize_t count = PyList_Size(ring) < GF_WAITS_MAX ? PyList_Size(ring) : GF_WAITS_MAX;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!PyArg_ParseTuple(PyList_GetItem(ring, i), "IHH", &links[i].step, &links[i].waits_at,
                              &links[i].taken_at))
            return NULL;
    if (count < 0)
        return NULL;
    gf_lock_deadlock(links, (size_t)count);
    Py_RETURN_NONE;
}

static PyObject *is_active(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return PyBool_FromLong(gf_preempt_active);
}

static PyObject *note_clock(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    gf_context_note_clock();
    Py_RETURN_NONE;
}

static PyObject *identify_step(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return PyLong_FromUnsignedLong(gf_step_identify());
}

static PyObject *serve_step(PyObject *Py_UNUSED(module), PyObject *step)
{
    gf_step_serve((unsigned)PyLong_AsUnsignedLong(step));
    Py_RETURN_NONE;
}

/* handlers_are_due(step, seconds waited, awaited) -> (whether they are, awaited) */
static PyObject *handlers_are_due(PyObject *Py_UNUSED(module), PyObject *args)
{
    unsigned step = 0;
    double waited = 0;
    int given = 0;
    if (!PyArg_ParseTuple(args, "Idp", &step, &waited, &given))
        return NULL;
    bool awaited = given;
    bool due =
        step > 0 && gf_late_handlers_are_due(gf_context_current(), step - 1, waited, &awaited);
    return Py_BuildValue("(NN)", PyBool_FromLong(due), PyBool_FromLong(awaited));
}

/* note(site, one of GF_ACCESS_PASS and those after it, text or None) */
static PyObject *note_path(PyObject *Py_UNUSED(module), PyObject *args)
{
    gf_site site = 0;
    unsigned char kind = 0;
    const char *text = NULL;
    if (!PyArg_ParseTuple(args, "Hbz", &site, &kind, &text))
        return NULL;
    gf_access_note((gf_access){.kind = GF_ACCESS_PASS + kind, .site = site}, NULL, text);
    Py_RETURN_NONE;
}

int gf_python_add_points(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"site", get_site, METH_VARARGS, NULL},
        {"reach", reach, METH_O, NULL},
        {"pause", pause_here, METH_NOARGS, NULL},
        {"touch", note_access, METH_VARARGS, NULL},
        {"note", note_path, METH_VARARGS, NULL},
        {"handlers_are_due", handlers_are_due, METH_VARARGS, NULL},
        {"touch_variable", touch_variable, METH_VARARGS, NULL},
        {"taken", GF_FAST(taken), NULL},
        {"released", released, METH_O, NULL},
        {"blocked", blocked, METH_VARARGS, NULL},
        {"deadlock", deadlock, METH_O, NULL},
        {"is_active", is_active, METH_NOARGS, NULL},
        {"note_clock", note_clock, METH_NOARGS, NULL},
        {"identify_step", identify_step, METH_NOARGS, NULL},
        {"serve_step", serve_step, METH_O, NULL},
        {NULL, NULL, 0, NULL},
    };
    return PyModule_AddFunctions(module, functions);
}
