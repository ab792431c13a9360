environment = "prod"
brokers     = 3
