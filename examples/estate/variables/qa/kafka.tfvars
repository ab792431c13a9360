environment = "qa"
brokers     = 1
