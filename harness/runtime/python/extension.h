/* What the files of the Python extension share. Unless it says otherwise, a function needs the
 * interpreter's lock, and fails as Python's do: with NULL or -1, and an exception set. */
#ifndef GF_RUNTIME_PYTHON_EXTENSION_H
#define GF_RUNTIME_PYTHON_EXTENSION_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "harness/runtime/binding.h"

/* From 3.12 on, Python's own take no reference, even for the limited API of a version that needs
 * one. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#define Py_RETURN_NONE return (Py_IncRef(Py_None), Py_None)
#define Py_RETURN_TRUE return PyBool_FromLong(1)
#define Py_RETURN_FALSE return PyBool_FromLong(0)

/* From 3.13 on, the headers ignore PY_SSIZE_T_CLEAN, which earlier interpreters need for a "#". */
#if PY_VERSION_HEX >= 0x030D0000
PyAPI_FUNC(int) _PyArg_ParseTuple_SizeT(PyObject *, const char *, ...);
PyAPI_FUNC(PyObject *) _Py_BuildValue_SizeT(const char *, ...);
#define PyArg_ParseTuple _PyArg_ParseTuple_SizeT
#define Py_BuildValue _Py_BuildValue_SizeT
#endif

#define GF_FAST(function) (PyCFunction)(void (*)(void))(function), METH_FASTCALL

/* Each adds its file's functions and constants to the module. */
int gf_python_add_lines(PyObject *module);
int gf_python_add_points(PyObject *module);
int gf_python_add_records(PyObject *module);
int gf_python_add_steps(PyObject *module);

/* Gives `binding` the counters of the files that are watched by now. */
void gf_python_bind_lines(gf_binding *binding);

/* The thread's next line is not a repeat of its last. It needs no lock. */
void gf_python_forget_line(void);

/* New references to plain tuples, of which worker.py makes grantfence.py's types. */
PyObject *gf_python_grant(const gf_grant *grant);
PyObject *gf_python_profile(const gf_profile *profile);
PyObject *gf_python_request(const gf_request *request);
/* Bytes that are not UTF-8 become surrogate escapes. */
PyObject *gf_python_text(gf_bytes bytes);

#endif
