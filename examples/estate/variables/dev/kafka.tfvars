environment = "dev"
brokers     = 1
