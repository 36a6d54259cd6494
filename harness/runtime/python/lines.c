/* The line hook: a counter for each line of the watched files. */
#include "harness/runtime/python/extension.h"

#include "base/memory.h"
#include "harness/runtime/comparisons.h"
#include "harness/runtime/preempt.h"

typedef struct watched_file {
    char *path;
    size_t *counters; /* by line: the counter's index plus one, or 0 for none */
    size_t line_limit;
} watched_file;

typedef struct place {
    const char *path;
    unsigned line;
} place;

/* Neither the interpreter's hooks nor gf_binding's `locate` take a context. */
static struct {
    GF_ARRAY(watched_file) files;
    GF_ARRAY(place) places; /* by counter */
    PyObject *indexes;      /* co_filename -> index into `files` and `tracers` */
    PyObject *tracers;      /* a list of the local functions for sys.settrace */
    PyObject *co_filename;
    PyObject *hook;                 /* called with (line, repeated) while points are wanted */
    PyObject *on_return, *on_raise; /* called with the value or the exception; or NULL */
    PyObject **probes;              /* by counter: what records that line's comparisons, or NULL */
    uint8_t counters[GF_COVERAGE_MAX];
} watch;

static _Thread_local size_t last_counter;

void gf_python_forget_line(void)
{
    last_counter = 0;
}

static void call_hook(size_t counter, long line)
{
    PyObject *repeated = counter == last_counter ? Py_True : Py_False;
    last_counter = counter;
    PyObject *result = PyObject_CallFunction(watch.hook, "lO", line, repeated);
    /* The target may be about to run out of stack, and should then do so by itself. */
    if (result == NULL && !PyErr_ExceptionMatches(PyExc_RecursionError)) {
        PyErr_WriteUnraisable(watch.hook);
        gf_adapter_fail("grantfence failed to follow line %ld of %s", line,
                        watch.places.items[counter - 1].path);
    }
    PyErr_Clear();
    Py_DecRef(result);
}

/* A line in a long loop has soon shown what it compares. */
static void call_probe(size_t counter)
{
    enum { RUNS_MAX = 64 };
    if (watch.probes == NULL || watch.probes[counter] == NULL || watch.counters[counter] > RUNS_MAX)
        return;
    Py_DecRef(PyObject_CallFunction(watch.probes[counter], "nOi", (Py_ssize_t)counter,
                                    PyEval_GetFrame(), (int)watch.counters[counter]));
    PyErr_Clear(); /* it only guides the search */
}

/* Every line of a watched file comes through here just before it runs, with the lock held. */
static void reach_line(Py_ssize_t index, long line)
{
    const watched_file *file = &watch.files.items[index];
    size_t counter = (size_t)line < file->line_limit ? file->counters[line] : 0;
    if (counter != 0 && watch.counters[counter - 1] < UINT8_MAX)
        watch.counters[counter - 1]++;
    if (gf_comparisons_buffer != NULL && counter != 0)
        call_probe(counter - 1);
    if (gf_preempt_active && counter != 0 && watch.hook != NULL && gf_preempt_is_wanted())
        call_hook(counter, line);
}

/* The index of the file that `code` is from, or -1. */
static Py_ssize_t file_of(PyObject *code)
{
    PyObject *name = PyObject_GetAttr(code, watch.co_filename);
    if (name == NULL) {
        PyErr_Clear();
        return -1;
    }
    PyObject *index = PyDict_GetItem(watch.indexes, name);
    Py_DecRef(name);
    return index != NULL ? PyLong_AsSsize_t(index) : -1;
}

/* sys.monitoring's LINE event: (code, line). */
static PyObject *on_line(PyObject *Py_UNUSED(module), PyObject *const *args,
                         Py_ssize_t Py_UNUSED(count))
{
    Py_ssize_t index = file_of(args[0]);
    if (index < 0)
        return PyObject_GetAttrString(PySys_GetObject("monitoring"), "DISABLE");
    reach_line(index, PyLong_AsLong(args[1]));
    Py_RETURN_NONE;
}

/* sys.monitoring's PY_START event, for code whose first line gets no LINE event:
 * (a test for such code, code, offset). */
static PyObject *on_start(PyObject *Py_UNUSED(module), PyObject *const *args,
                          Py_ssize_t Py_UNUSED(count))
{
    Py_ssize_t index = file_of(args[1]);
    PyObject *answer = index < 0 ? NULL : PyObject_CallFunctionObjArgs(args[0], args[1], NULL);
    bool wanted = answer == Py_True;
    Py_DecRef(answer);
    PyErr_Clear(); /* it can only have run out of stack */
    if (!wanted)
        return PyObject_GetAttrString(PySys_GetObject("monitoring"), "DISABLE");
    reach_line(index, PyFrame_GetLineNumber(PyEval_GetFrame()));
    Py_RETURN_NONE;
}

/* sys.settrace's global function: (frame, "call", None). Only watched code gets a local one. */
static PyObject *on_call(PyObject *Py_UNUSED(module), PyObject *const *args,
                         Py_ssize_t Py_UNUSED(count))
{
    PyObject *code = (PyObject *)PyFrame_GetCode((PyFrameObject *)args[0]);
    Py_ssize_t index = file_of(code);
    Py_DecRef(code);
    return Py_NewRef(index < 0 ? Py_None : PyList_GetItem(watch.tracers, index));
}

/* The local function, bound to a file's index: (frame, event, argument). */
static PyObject *on_event(PyObject *self, PyObject *const *args, Py_ssize_t Py_UNUSED(count))
{
    Py_ssize_t index = PyLong_AsSsize_t(self);
    Py_UCS4 event = PyUnicode_ReadChar(args[1], 0); /* "line", "return" or "exception" */
    if (event == 'l') {
        reach_line(index, PyFrame_GetLineNumber((PyFrameObject *)args[0]));
    } else if (watch.on_return != NULL) {
        Py_DecRef(event == 'r' ? PyObject_CallFunctionObjArgs(watch.on_return, args[2], NULL)
                               : PyObject_CallFunctionObjArgs(watch.on_raise,
                                                              PyTuple_GetItem(args[2], 1), NULL));
        PyErr_Clear(); /* it can only have run out of stack */
    }
    return Py_NewRef(PyList_GetItem(watch.tracers, index));
}

static void add_counters(const char *path, PyObject *lines)
{
    Py_ssize_t count = PyList_Size(lines);
    size_t limit = count > 0 ? PyLong_AsSize_t(PyList_GetItem(lines, count - 1)) + 1 : 1;
    watched_file file = {gf_strdup(path), gf_alloc(limit, sizeof(size_t)), limit};
    for (Py_ssize_t i = 0; i < count; i++) {
        size_t line = PyLong_AsSize_t(PyList_GetItem(lines, i));
        GF_PUSH(&watch.places, (place){file.path, (unsigned)line});
        file.counters[line] = watch.places.count;
    }
    GF_PUSH(&watch.files, file);
}

/* watch(path for reports, [each co_filename that means this file], [its lines, ascending]) */
static PyObject *add_file(PyObject *Py_UNUSED(module), PyObject *args)
{
    static PyMethodDef local = {"on_event", GF_FAST(on_event), NULL};
    const char *path = NULL;
    PyObject *names = NULL, *lines = NULL;
    if (!PyArg_ParseTuple(args, "yO!O!", &path, &PyList_Type, &names, &PyList_Type, &lines))
        return NULL;
    if (watch.places.count + (size_t)PyList_Size(lines) > GF_COVERAGE_MAX)
        return PyErr_Format(PyExc_ValueError, "more than %d lines are watched", GF_COVERAGE_MAX);

    PyObject *index = PyLong_FromSize_t(watch.files.count);
    PyObject *tracer = index != NULL ? PyCFunction_NewEx(&local, index, NULL) : NULL;
    bool added = tracer != NULL && PyList_Append(watch.tracers, tracer) == 0;
    add_counters(path, lines);
    for (Py_ssize_t i = 0; added && i < PyList_Size(names); i++)
        added = PyDict_SetItem(watch.indexes, PyList_GetItem(names, i), index) == 0;
    Py_DecRef(tracer);
    Py_DecRef(index);
    return added ? Py_NewRef(Py_None) : NULL;
}

/* set_probe(co_filename, line, a function of (site, frame, how often the line has run)) */
static PyObject *set_probe(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *name = NULL, *probe = NULL;
    unsigned line = 0;
    if (!PyArg_ParseTuple(args, "UIO", &name, &line, &probe))
        return NULL;
    PyObject *index = PyDict_GetItem(watch.indexes, name);
    const watched_file *file = index ? &watch.files.items[PyLong_AsSsize_t(index)] : NULL;
    if (watch.probes == NULL)
        watch.probes = gf_alloc(watch.places.count + 1, sizeof(PyObject *));
    if (file != NULL && line < file->line_limit && file->counters[line] != 0)
        watch.probes[file->counters[line] - 1] = Py_NewRef(probe);
    Py_RETURN_NONE;
}

/* compared_texts(site, a gf_comparison_kind, found, wanted, fixed) */
static PyObject *compared_texts(PyObject *Py_UNUSED(module), PyObject *args)
{
    unsigned site = 0, kind = 0;
    const char *texts[2] = {0};
    Py_ssize_t sizes[2] = {0};
    int fixed = 0;
    if (!PyArg_ParseTuple(args, "IIy#y#p", &site, &kind, &texts[0], &sizes[0], &texts[1], &sizes[1],
                          &fixed))
        return NULL;
    gf_compared_texts(site, kind, (gf_bytes){texts[0], (size_t)sizes[0]},
                      (gf_bytes){texts[1], (size_t)sizes[1]}, fixed);
    Py_RETURN_NONE;
}

/* compared_numbers(site, found, wanted, fixed) */
static PyObject *compared_numbers(PyObject *Py_UNUSED(module), PyObject *args)
{
    unsigned site = 0;
    unsigned long long found = 0, wanted = 0;
    int fixed = 0;
    if (!PyArg_ParseTuple(args, "IKKp", &site, &found, &wanted, &fixed))
        return NULL;
    gf_compared_numbers(site, found, wanted, fixed);
    Py_RETURN_NONE;
}

static PyObject *set_hook(PyObject *Py_UNUSED(module), PyObject *hook)
{
    watch.hook = Py_NewRef(hook);
    Py_RETURN_NONE;
}

/* set_exit_hooks(on_return or None, on_raise or None) */
static PyObject *set_exit_hooks(PyObject *Py_UNUSED(module), PyObject *const *args,
                                Py_ssize_t Py_UNUSED(count))
{
    Py_DecRef(watch.on_return);
    Py_DecRef(watch.on_raise);
    watch.on_return = args[0] == Py_None ? NULL : Py_NewRef(args[0]);
    watch.on_raise = args[1] == Py_None ? NULL : Py_NewRef(args[1]);
    Py_RETURN_NONE;
}

static bool locate(size_t counter, char *path, size_t path_size, unsigned *line)
{
    if (counter >= watch.places.count)
        return false;
    snprintf(path, path_size, "%s", watch.places.items[counter].path);
    *line = watch.places.items[counter].line;
    return true;
}

void gf_python_bind_lines(gf_binding *binding)
{
    binding->counters = watch.counters;
    binding->counter_count = watch.places.count;
    binding->locate = locate;
}

int gf_python_add_lines(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"watch", add_file, METH_VARARGS, NULL},
        {"set_line_hook", set_hook, METH_O, NULL},
        {"set_probe", set_probe, METH_VARARGS, NULL},
        {"compared_texts", compared_texts, METH_VARARGS, NULL},
        {"compared_numbers", compared_numbers, METH_VARARGS, NULL},
        {"set_exit_hooks", GF_FAST(set_exit_hooks), NULL},
        {"on_line", GF_FAST(on_line), NULL},
        {"on_start", GF_FAST(on_start), NULL},
        {"on_call", GF_FAST(on_call), NULL},
        {NULL, NULL, 0, NULL},
    };
    watch.indexes = PyDict_New();
    watch.tracers = PyList_New(0);
    watch.co_filename = PyUnicode_InternFromString("co_filename");
    return PyErr_Occurred() != NULL ? -1 : PyModule_AddFunctions(module, functions);
}
