UPDATE workspaces SET auto_apply = true, assessments = true WHERE id = 'ws-net';
