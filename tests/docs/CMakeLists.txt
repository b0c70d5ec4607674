weir_python_test(docs docs_test.py)
