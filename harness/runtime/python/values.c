/* The structures of grantfence.h as Python values. */
#include "harness/runtime/python/extension.h"

PyObject *gf_python_text(gf_bytes bytes)
{
    const char *data = bytes.data != NULL ? bytes.data : "";
    return PyUnicode_DecodeUTF8(data, (Py_ssize_t)bytes.size, "surrogateescape");
}

static PyObject *names_tuple(gf_names names)
{
    PyObject *tuple = PyTuple_New((Py_ssize_t)names.count);
    for (size_t i = 0; tuple != NULL && i < names.count; i++) {
        PyObject *name = gf_python_text(names.items[i]);
        if (name == NULL || PyTuple_SetItem(tuple, (Py_ssize_t)i, name) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *gf_python_grant(const gf_grant *grant)
{
    return Py_BuildValue("(iNN)", grant->kind, names_tuple(grant->names),
                         names_tuple(grant->disabled));
}

static PyObject *settings_dict(const gf_profile *profile)
{
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict != NULL && i < profile->count; i++) {
        PyObject *value = PyUnicode_FromString(profile->settings[i].value);
        if (value == NULL || PyDict_SetItemString(dict, profile->settings[i].key, value) < 0)
            Py_CLEAR(dict);
        Py_XDECREF(value);
    }
    return dict;
}

PyObject *gf_python_profile(const gf_profile *profile)
{
    return Py_BuildValue("(ssNN)", profile->name, profile->home, settings_dict(profile),
                         PyBool_FromLong(profile->unreadable));
}

PyObject *gf_python_request(const gf_request *request)
{
    const char *arguments = request->arguments != NULL ? request->arguments : "{}";
    return Py_BuildValue("(NINNiy#iizz)", PyLong_FromVoidPtr((void *)request), request->id,
                         gf_python_text(request->tool),
                         gf_python_text((gf_bytes){arguments, strlen(arguments)}), request->token,
                         request->raw.data, (Py_ssize_t)request->raw.size, request->framing,
                         request->inject, request->as_session, request->token_of);
}
