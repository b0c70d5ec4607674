weir_test(messages_test SOURCES messages_test.cpp LIBRARIES weir_messages)
