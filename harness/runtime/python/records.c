/* Calls from Python into the harness. Text comes as bytes; worker.py guards the addresses. */
#include "harness/runtime/python/extension.h"

#include "harness/runtime/record.h"

static PyObject *record_call(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *tool = NULL, *arguments = NULL, *session = NULL;
    Py_ssize_t size = 0; /* "z#" is the one format that takes both bytes and None */
    if (!PyArg_ParseTuple(args, "yz#z#", &tool, &arguments, &size, &session, &size))
        return NULL;
    gf_result result = gf_record_call(tool, arguments, session);
    return Py_BuildValue("(iN)", result.inject, gf_python_text(result.text));
}

static PyObject *record_pair(PyObject *args, void (*record)(const char *, const char *))
{
    const char *first = NULL, *second = NULL;
    Py_ssize_t size = 0;
    if (!PyArg_ParseTuple(args, "yz#", &first, &second, &size))
        return NULL;
    record(first, second);
    Py_RETURN_NONE;
}

static PyObject *record_offer(PyObject *Py_UNUSED(module), PyObject *args)
{
    return record_pair(args, gf_record_offer);
}

static PyObject *record_offer_text(PyObject *Py_UNUSED(module), PyObject *args)
{
    return record_pair(args, gf_record_offer_text);
}

static PyObject *record_value(PyObject *Py_UNUSED(module), PyObject *args)
{
    return record_pair(args, gf_record_value);
}

static void record_child_text(const char *name, const char *environment)
{
    gf_record_child(name, (char *const[]){(char *)environment, NULL});
}

static PyObject *record_child(PyObject *Py_UNUSED(module), PyObject *args)
{
    return record_pair(args, record_child_text);
}

static PyObject *record_given(PyObject *Py_UNUSED(module), PyObject *bytes)
{
    const char *text = PyBytes_AsString(bytes);
    if (text == NULL)
        return NULL;
    gf_record_given(text);
    Py_RETURN_NONE;
}

static PyObject *approver(PyObject *Py_UNUSED(module), PyObject *bytes)
{
    const char *arguments = PyBytes_AsString(bytes);
    return arguments != NULL ? PyLong_FromLong(gf_approver(arguments)) : NULL;
}

static PyObject *record_crash(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *summary = NULL, *path = NULL, *traceback = NULL;
    unsigned line = 0;
    if (!PyArg_ParseTuple(args, "yyIy", &summary, &path, &line, &traceback))
        return NULL;
    gf_record_crash(summary, path, line, traceback);
    Py_RETURN_NONE;
}

/* record_reply(address, text or None) */
static PyObject *record_reply(PyObject *Py_UNUSED(module), PyObject *const *args,
                              Py_ssize_t Py_UNUSED(count))
{
    const gf_request *request = PyLong_AsVoidPtr(args[0]);
    const char *text = args[1] == Py_None ? NULL : PyBytes_AsString(args[1]);
    if (PyErr_Occurred() != NULL)
        return NULL;
    gf_record_reply_text(request, text);
    Py_RETURN_NONE;
}

static PyObject *request_next(PyObject *Py_UNUSED(module), PyObject *address)
{
    gf_execution *execution = PyLong_AsVoidPtr(address);
    if (execution == NULL)
        return NULL;
    const gf_request *request = gf_request_next(execution);
    return request != NULL ? gf_python_request(request) : Py_NewRef(Py_None);
}

static PyObject *is_confirming(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return PyBool_FromLong(gf_is_confirming());
}

static PyObject *adapter_fail(PyObject *Py_UNUSED(module), PyObject *message)
{
    const char *text = PyBytes_AsString(message);
    if (text == NULL)
        return NULL;
    gf_adapter_fail("%s", text);
    Py_RETURN_NONE;
}

static PyObject *refuse(PyObject *Py_UNUSED(module), PyObject *message)
{
    const char *text = PyBytes_AsString(message);
    if (text == NULL)
        return NULL;
    gf_worker_refuse(text);
    Py_RETURN_NONE;
}

int gf_python_add_records(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"record_call", record_call, METH_VARARGS, NULL},
        {"record_offer", record_offer, METH_VARARGS, NULL},
        {"record_offer_text", record_offer_text, METH_VARARGS, NULL},
        {"record_value", record_value, METH_VARARGS, NULL},
        {"record_child", record_child, METH_VARARGS, NULL},
        {"record_given", record_given, METH_O, NULL},
        {"approver", approver, METH_O, NULL},
        {"record_crash", record_crash, METH_VARARGS, NULL},
        {"record_reply", GF_FAST(record_reply), NULL},
        {"request_next", request_next, METH_O, NULL},
        {"is_confirming", is_confirming, METH_NOARGS, NULL},
        {"adapter_fail", adapter_fail, METH_O, NULL},
        {"refuse", refuse, METH_O, NULL},
        {NULL, NULL, 0, NULL},
    };
    return PyModule_AddFunctions(module, functions);
}
