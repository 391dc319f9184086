frameledger_add_test(timeline SOURCES scopes_test.cpp calls_test.cpp mistakes_test.cpp threads_test.cpp
  keeping_test.cpp stream_test.cpp LIBRARIES frameledger_null_driver)
