UPDATE workspaces SET state_types = 'aws_db_instance random_password' WHERE id = 'ws-net';
