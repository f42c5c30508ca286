// Generated from the service's OpenAPI document by `npm run generate`. Do not edit.

export interface paths {
    "/v1/agents": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List agents, newest first. */
        get: operations["list_agents"];
        put?: never;
        /** Create an agent. */
        post: operations["create_agent"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        /** Get an agent. */
        get: operations["get_agent"];
        /** Change the given fields, as a new version. */
        put: operations["update_agent"];
        post?: never;
        /** Delete an agent and its own skills. */
        delete: operations["delete_agent"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/catalog": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        /** List the project's active skills, or all that an agent sees, each at the revision in use. */
        get: operations["agent_get_catalog"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/disable": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Stop an agent from running. */
        post: operations["disable_agent"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/enable": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Let an agent run again. */
        post: operations["enable_agent"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/generation": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Stream an agent's answer as plain text. A failure after its first byte breaks the stream off. */
        post: operations["generate"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        /** List skills, newest first. */
        get: operations["agent_list_skills"];
        put?: never;
        /** Create a skill from the text of its `SKILL.md`. */
        post: operations["agent_create_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/search": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        /** Rank the project's skills, or all that an agent sees. */
        get: operations["agent_search_skills"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/upload": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create a skill from an archive. The whole archive is checked before anything is saved. */
        post: operations["agent_upload_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        /** Get a skill, with the list of its files. */
        get: operations["agent_get_skill"];
        put?: never;
        post?: never;
        /** Delete a skill, with all its revisions. */
        delete: operations["agent_delete_skill"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}/archive": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Hide a skill from agents and lists. */
        post: operations["agent_archive_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}/clone": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Clone a skill with all its files, under another name and for the same owner. */
        post: operations["agent_clone_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}/copies": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Copy a skill to agents. Each copy is independent, and succeeds or fails alone. */
        post: operations["agent_copy_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}/download": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        /** Get a skill as a zip. */
        get: operations["agent_download_skill"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}/files": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        /** Get a file's bytes. */
        get: operations["agent_get_file"];
        /** Create or replace a file, as a new revision. */
        put: operations["agent_put_file"];
        post?: never;
        /** Delete a file, as a new revision. */
        delete: operations["agent_delete_file"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}/revisions": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        /** List a skill's revisions, newest first. */
        get: operations["agent_list_revisions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}/revisions/{number}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
                number: number;
            };
            cookie?: never;
        };
        /** Get a skill as it was at a revision. */
        get: operations["agent_get_revision"];
        put?: never;
        post?: never;
        /** Destroy a revision that holds a secret, and its text in runs. */
        delete: operations["agent_purge_revision"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}/revisions/{number}/restore": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
                number: number;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Roll back: save an earlier revision's files as a new revision. */
        post: operations["agent_restore_revision"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}/scores": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        /** List a skill's scores, newest first. */
        get: operations["agent_list_scores"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}/unarchive": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Bring an archived skill back. */
        post: operations["agent_unarchive_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/skills/{skillId}/upload": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        get?: never;
        /** Replace all of a skill's files from an archive, as one revision. */
        put: operations["agent_replace_skill"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/versions": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        /** List an agent's versions, newest first. */
        get: operations["list_versions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/versions/{number}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                number: number;
            };
            cookie?: never;
        };
        /** Get an agent as it was at a version. */
        get: operations["get_version"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{agentId}/versions/{number}/restore": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                number: number;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Save an earlier version as a new one. Skills keep their current content. */
        post: operations["restore_version"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/catalog": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the project's active skills, or all that an agent sees, each at the revision in use. */
        get: operations["get_catalog"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/chat/completions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** OpenAI's Chat Completions, where `model` is an agent's id or name. */
        post: operations["chat_completions"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/imports": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Say how each project skill stands to its last import. */
        get: operations["list_import_states"];
        put?: never;
        /** Create or update project skills by name, leaving alone those that were changed on the server. */
        post: operations["import_skills"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the project's keys. */
        get: operations["list_keys"];
        put?: never;
        /** Create a key. Its secret is given this once. */
        post: operations["create_key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/keys/{keyId}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                keyId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke a key. */
        delete: operations["revoke_key"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/models": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The project's agents, as OpenAI lists models. */
        get: operations["list_models"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/projects": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the key's own project, or every project for an admin of the default one. */
        get: operations["list_projects"];
        put?: never;
        /** Create a project, with a first admin key. */
        post: operations["create_project"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/projects/{projectId}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                projectId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete a project that the key can list, with all that it holds. */
        delete: operations["delete_project"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/providers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the providers that the server is configured for. */
        get: operations["list_providers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/registry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get who may install the project's skills. */
        get: operations["get_registry"];
        /** Let anyone install the project's active skills, or stop that. */
        put: operations["set_registry"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/runs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List runs, newest first. */
        get: operations["list_runs"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/runs/{runId}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                runId: string;
            };
            cookie?: never;
        };
        /** Get a run with all its messages. */
        get: operations["get_run"];
        put?: never;
        post?: never;
        /** Delete a run. */
        delete: operations["delete_run"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/scores": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Store an eval's result with the revision that it tested. */
        post: operations["add_score"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List skills, newest first. */
        get: operations["list_skills"];
        put?: never;
        /** Create a skill from the text of its `SKILL.md`. */
        post: operations["create_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Rank the project's skills, or all that an agent sees. */
        get: operations["search_skills"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/upload": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create a skill from an archive. The whole archive is checked before anything is saved. */
        post: operations["upload_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        /** Get a skill, with the list of its files. */
        get: operations["get_skill"];
        put?: never;
        post?: never;
        /** Delete a skill, with all its revisions. */
        delete: operations["delete_skill"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}/archive": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Hide a skill from agents and lists. */
        post: operations["archive_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}/clone": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Clone a skill with all its files, under another name and for the same owner. */
        post: operations["clone_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}/copies": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Copy a skill to agents. Each copy is independent, and succeeds or fails alone. */
        post: operations["copy_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}/download": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        /** Get a skill as a zip. */
        get: operations["download_skill"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}/files": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        /** Get a file's bytes. */
        get: operations["get_file"];
        /** Create or replace a file, as a new revision. */
        put: operations["put_file"];
        post?: never;
        /** Delete a file, as a new revision. */
        delete: operations["delete_file"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}/revisions": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        /** List a skill's revisions, newest first. */
        get: operations["list_revisions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}/revisions/{number}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
                number: number;
            };
            cookie?: never;
        };
        /** Get a skill as it was at a revision. */
        get: operations["get_revision"];
        put?: never;
        post?: never;
        /** Destroy a revision that holds a secret, and its text in runs. */
        delete: operations["purge_revision"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}/revisions/{number}/restore": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
                number: number;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Roll back: save an earlier revision's files as a new revision. */
        post: operations["restore_revision"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}/scores": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        /** List a skill's scores, newest first. */
        get: operations["list_scores"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}/unarchive": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Bring an archived skill back. */
        post: operations["unarchive_skill"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/skills/{skillId}/upload": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        get?: never;
        /** Replace all of a skill's files from an archive, as one revision. */
        put: operations["replace_skill"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** @description An agent, at one of its versions. */
        Agent: Record<string, unknown> & {
            /** @description Its id. */
            id: string;
            /** @description Its project. */
            tenantId: string;
            /** @description Fixed. Each run has a workspace of its own. */
            workspaceId: string;
            /** @description Its name. */
            name: string;
            /** @description `active` or `disabled`. */
            status: string;
            /**
             * Format: int32
             * @description Which version this is, from 1. The `ETag` is this number.
             */
            version: number;
            /** @description `VENDOR/MODEL`, or null for the server's. */
            model?: string | null;
            /** @description The provider that serves it. */
            providerId?: string | null;
            /** @description Its system prompt. */
            instructions: string;
            /** @description Its workspace tools. */
            tools: string[];
            /** @description The project skills that it sees, besides its own. */
            skills: components["schemas"]["Selection"];
            /** @description Your own label for whom it serves. */
            userId: string;
            /** @description Your own data. */
            metadata: Record<string, unknown>;
            /** @description When the agent was made. */
            createdAt: string;
            /** @description When it last changed. */
            updatedAt: string;
        };
        /** @description Makes or changes an agent. What is absent stays as it is. */
        AgentChange: Record<string, unknown> & {
            /**
             * @description 1 to 80 characters. A new agent needs one.
             * @default null
             */
            name?: string | null;
            /**
             * @description `VENDOR/MODEL`, or null for the server's.
             * @default null
             */
            model?: string | null;
            /**
             * @description The provider that serves it. The default is the one named by `VENDOR`.
             * @default null
             */
            providerId?: string | null;
            /**
             * @description Up to 3,000 characters.
             * @default null
             */
            instructions?: string | null;
            /**
             * @description Any of `read`, `write`, `grep`, `glob` and, if the operator allows it, `bash`.
             * @default null
             */
            tools?: string[] | null;
            /** @default null */
            skills?: components["schemas"]["Selection"] | null;
            /**
             * @description Your own label for whom it serves.
             * @default null
             */
            userId?: string | null;
            /** @description Your own data. */
            metadata?: Record<string, unknown> | null;
        };
        /** @description A skill that an agent sees. */
        CatalogEntry: {
            /** @description The skill's id. */
            id: string;
            /**
             * Format: int32
             * @description The revision in use.
             */
            revision: number;
            /** @description Its frontmatter as valid YAML, between fences. */
            frontmatter: string;
            /** @description The length of its instructions. */
            bodyBytes: number;
            /** @description Its files. */
            files: components["schemas"]["SkillFile"][];
        };
        /** @description Where to copy a skill. */
        Copies: {
            /** @description 1 to 30 different agents. */
            agentIds: string[];
        };
        /** @description What became of one copy. */
        CopyResult: {
            /** @description The agent. */
            agentId: string;
            /** @description `created` or `failed`. */
            status: string;
            skill?: components["schemas"]["Skill"] | null;
            error?: components["schemas"]["ErrorBody"] | null;
        };
        /** @description What went wrong. */
        ErrorBody: {
            /** @description A stable word for programs. */
            code: string;
            /** @description A sentence for people. */
            message: string;
            /** @description The field at fault. */
            param?: string | null;
            /** @description More, depending on the code. */
            details?: unknown;
        };
        /** @description The body of every failure. */
        ErrorEnvelope: {
            /** @description What went wrong. */
            error: components["schemas"]["ErrorBody"];
        };
        /** @description Asks an agent for one answer. */
        Generation: {
            /** @description The task. */
            prompt: string;
            output?: components["schemas"]["Output"] | null;
            /** @description Kept in the run's metadata. */
            userId?: string | null;
            /** @description Kept with the run. */
            metadata?: Record<string, unknown>;
        };
        /** @description Skills to create or update by name. */
        Import: {
            /** @description The skills. */
            skills: components["schemas"]["ImportSkill"][];
            /** @description Whether to go over edits made on the server, which stay in the history. */
            force?: boolean;
        };
        /** @description One file to import. */
        ImportFile: {
            /** @description Its path. */
            path: string;
            /** @description Its SHA-256. */
            digest: string;
            /** @description Whether it has an executable bit. */
            executable?: boolean;
            /** @description Its content in Base64, unless the project has it. */
            content?: string | null;
        };
        /** @description What became of one skill. */
        ImportResult: {
            /** @description The outcome. */
            status: components["schemas"]["ImportStatus"];
            /** @description Why it was not saved. */
            message?: string | null;
        };
        /** @description One skill to import. */
        ImportSkill: {
            /** @description The name to use if `SKILL.md` gives none. */
            name: string;
            /** @description All its files. */
            files: components["schemas"]["ImportFile"][];
        };
        /** @description How a project skill stands to its last import. */
        ImportState: {
            /** @description Its name. */
            name: string;
            /** @description Its id. */
            id: string;
            /** @description A digest of its files and their executable bits, or null if it is not as it was imported. */
            state?: string | null;
        };
        /**
         * @description The outcome of an import.
         * @enum {string}
         */
        ImportStatus: "created" | "updated" | "unchanged" | "conflict" | "failed";
        /** @description An API key. */
        Key: {
            /** @description Its id. */
            id: string;
            /** @description What it is for. */
            name: string;
            /** @description `use`, `read`, `write` or `admin`. */
            role: string;
            /** @description The end of its secret. */
            lastFour: string;
            /** @description The secret, given only when the key is made. */
            secret?: string | null;
            /** @description When it was made. */
            createdAt: string;
        };
        /** @description A skill that a search found. */
        Match: {
            /** @description Its id. */
            id: string;
            /** @description Its name. */
            name: string;
            /** @description Its description. */
            description: string;
        };
        /**
         * @description What a score is of.
         * @enum {string}
         */
        Measure: "triggers" | "search_rank" | "outcomes";
        /** @description A name for something new. */
        Named: {
            /** @description The name. */
            name: string;
        };
        /** @description One selected skill. */
        NamedSkill: {
            /** @description Its id or name. */
            skill: string;
            /**
             * Format: int32
             * @description The revision to stay on, or null to follow the latest.
             */
            revision?: number | null;
        };
        /** @description Asks for a key. */
        NewKey: {
            /** @description What it is for. */
            name: string;
            /** @description `use`, `read`, `write` or `admin`. */
            role: string;
        };
        /** @description An eval's result, to store. */
        NewScore: {
            /** @description The skill's name. */
            skill: string;
            /** @description The digest of the revision that was tested, which the server must have. */
            digest: string;
            /** @description What it is of. */
            measure: components["schemas"]["Measure"];
            /** @description The model that was tested. */
            model?: string | null;
            /**
             * Format: double
             * @description From 0 to 1.
             */
            passRate: number;
            /**
             * Format: double
             * @description The same without the skill.
             */
            baselinePassRate?: number | null;
            /** @description The number of runs behind it. */
            samples: number;
        };
        /** @description A skill of one file. */
        NewSkill: {
            /** @description Always `SKILL.md`. */
            path: string;
            /** @description The file's text. */
            content: string;
        };
        /** @description The form of an answer. */
        Output: {
            /** @description `text`, or `object` for JSON. */
            type: string;
            /** @description The JSON Schema of an `object`. */
            schema?: unknown;
        };
        /** @description Part of a list. */
        Page_Agent: {
            /** @description The items. */
            data: (Record<string, unknown> & {
                /** @description Its id. */
                id: string;
                /** @description Its project. */
                tenantId: string;
                /** @description Fixed. Each run has a workspace of its own. */
                workspaceId: string;
                /** @description Its name. */
                name: string;
                /** @description `active` or `disabled`. */
                status: string;
                /**
                 * Format: int32
                 * @description Which version this is, from 1. The `ETag` is this number.
                 */
                version: number;
                /** @description `VENDOR/MODEL`, or null for the server's. */
                model?: string | null;
                /** @description The provider that serves it. */
                providerId?: string | null;
                /** @description Its system prompt. */
                instructions: string;
                /** @description Its workspace tools. */
                tools: string[];
                /** @description The project skills that it sees, besides its own. */
                skills: components["schemas"]["Selection"];
                /** @description Your own label for whom it serves. */
                userId: string;
                /** @description Your own data. */
                metadata: Record<string, unknown>;
                /** @description When the agent was made. */
                createdAt: string;
                /** @description When it last changed. */
                updatedAt: string;
            })[];
            /** @description Pass it as `cursor` for the rest. It is null at the end. */
            nextCursor?: string | null;
        };
        /** @description Part of a list. */
        Page_CatalogEntry: {
            /** @description The items. */
            data: {
                /** @description The skill's id. */
                id: string;
                /**
                 * Format: int32
                 * @description The revision in use.
                 */
                revision: number;
                /** @description Its frontmatter as valid YAML, between fences. */
                frontmatter: string;
                /** @description The length of its instructions. */
                bodyBytes: number;
                /** @description Its files. */
                files: components["schemas"]["SkillFile"][];
            }[];
            /** @description Pass it as `cursor` for the rest. It is null at the end. */
            nextCursor?: string | null;
        };
        /** @description Part of a list. */
        Page_CopyResult: {
            /** @description The items. */
            data: {
                /** @description The agent. */
                agentId: string;
                /** @description `created` or `failed`. */
                status: string;
                skill?: components["schemas"]["Skill"] | null;
                error?: components["schemas"]["ErrorBody"] | null;
            }[];
            /** @description Pass it as `cursor` for the rest. It is null at the end. */
            nextCursor?: string | null;
        };
        /** @description Part of a list. */
        Page_ImportResult: {
            /** @description The items. */
            data: {
                /** @description The outcome. */
                status: components["schemas"]["ImportStatus"];
                /** @description Why it was not saved. */
                message?: string | null;
            }[];
            /** @description Pass it as `cursor` for the rest. It is null at the end. */
            nextCursor?: string | null;
        };
        /** @description Part of a list. */
        Page_ImportState: {
            /** @description The items. */
            data: {
                /** @description Its name. */
                name: string;
                /** @description Its id. */
                id: string;
                /** @description A digest of its files and their executable bits, or null if it is not as it was imported. */
                state?: string | null;
            }[];
            /** @description Pass it as `cursor` for the rest. It is null at the end. */
            nextCursor?: string | null;
        };
        /** @description Part of a list. */
        Page_Key: {
            /** @description The items. */
            data: {
                /** @description Its id. */
                id: string;
                /** @description What it is for. */
                name: string;
                /** @description `use`, `read`, `write` or `admin`. */
                role: string;
                /** @description The end of its secret. */
                lastFour: string;
                /** @description The secret, given only when the key is made. */
                secret?: string | null;
                /** @description When it was made. */
                createdAt: string;
            }[];
            /** @description Pass it as `cursor` for the rest. It is null at the end. */
            nextCursor?: string | null;
        };
        /** @description Part of a list. */
        Page_Match: {
            /** @description The items. */
            data: {
                /** @description Its id. */
                id: string;
                /** @description Its name. */
                name: string;
                /** @description Its description. */
                description: string;
            }[];
            /** @description Pass it as `cursor` for the rest. It is null at the end. */
            nextCursor?: string | null;
        };
        /** @description Part of a list. */
        Page_Project: {
            /** @description The items. */
            data: {
                /** @description Its id. */
                id: string;
                /** @description Its name. */
                name: string;
                key?: components["schemas"]["Key"] | null;
                /** @description When it was made. */
                createdAt: string;
            }[];
            /** @description Pass it as `cursor` for the rest. It is null at the end. */
            nextCursor?: string | null;
        };
        /** @description Part of a list. */
        Page_Run: {
            /** @description The items. */
            data: {
                /** @description Its id. */
                id: string;
                /** @description The agent. */
                agentId: string;
                /**
                 * Format: int32
                 * @description The agent's version.
                 */
                agentVersion: number;
                /** @description The model that answered. */
                model: string;
                /** @description `completed`, `failed` or `cancelled`. */
                status: string;
                /** @description Why it failed. */
                error?: string | null;
                /**
                 * Format: int64
                 * @description What the model read, over all its calls.
                 */
                inputTokens: number;
                /**
                 * Format: int64
                 * @description What it wrote.
                 */
                outputTokens: number;
                /** @description The skills whose descriptions it saw. */
                skillsShown: components["schemas"]["SkillUse"][];
                /** @description The skills whose instructions or files it read. */
                skillsLoaded: components["schemas"]["SkillUse"][];
                /** @description Your own data. */
                metadata: Record<string, unknown>;
                /** @description When it began. */
                createdAt: string;
                /** @description When it ended. */
                finishedAt: string;
                /** @description All its messages. Lists leave them out. */
                messages?: Record<string, unknown>[] | null;
            }[];
            /** @description Pass it as `cursor` for the rest. It is null at the end. */
            nextCursor?: string | null;
        };
        /** @description Part of a list. */
        Page_Score: {
            /** @description The items. */
            data: {
                /** @description Its id. */
                id: string;
                /**
                 * Format: int32
                 * @description The revision that was tested.
                 */
                revision: number;
                /** @description `triggers`, `search_rank` or `outcomes`. */
                measure: string;
                /** @description The model that was tested. */
                model?: string | null;
                /**
                 * Format: double
                 * @description From 0 to 1.
                 */
                passRate: number;
                /**
                 * Format: double
                 * @description The same without the skill.
                 */
                baselinePassRate?: number | null;
                /** @description The number of runs behind it. */
                samples: number;
                /** @description When it was stored. */
                createdAt: string;
            }[];
            /** @description Pass it as `cursor` for the rest. It is null at the end. */
            nextCursor?: string | null;
        };
        /** @description Part of a list. */
        Page_Skill: {
            /** @description The items. */
            data: {
                /** @description Its id. */
                id: string;
                /** @description Its project. */
                tenantId: string;
                /** @description The agent that it belongs to, or null if it is the project's. */
                agentId?: string | null;
                /** @description Its name. */
                name: string;
                /** @description What it does and when to use it. */
                description: string;
                /** @description Its frontmatter's `metadata`. */
                metadata?: {
                    [key: string]: string;
                } | null;
                /** @description Its tags. */
                tags: string[];
                /** @description Whether it is hidden from agents. */
                archived: boolean;
                /**
                 * Format: int32
                 * @description Which save this is, from 1. The `ETag` is this number.
                 */
                revision: number;
                /** @description The digest of this revision's files. */
                digest: string;
                /** @description About what its instructions cost once loaded. */
                bodyTokens: number;
                /** @description When the skill was made. */
                createdAt: string;
                /** @description When it last changed. */
                updatedAt: string;
                /** @description When this revision was saved. */
                revisionCreatedAt: string;
                /** @description Its files. Lists leave them out. */
                files?: components["schemas"]["SkillFile"][] | null;
                /** @description After an upload, what the archive held that is no part of a skill. */
                leftOut?: string[] | null;
            }[];
            /** @description Pass it as `cursor` for the rest. It is null at the end. */
            nextCursor?: string | null;
        };
        /** @description A project. */
        Project: {
            /** @description Its id. */
            id: string;
            /** @description Its name. */
            name: string;
            key?: components["schemas"]["Key"] | null;
            /** @description When it was made. */
            createdAt: string;
        };
        /** @description A provider. */
        Provider: {
            /** @description Its id. */
            id: string;
            /** @description Its name. */
            name: string;
            /** @description Its wire format. */
            providerType: string;
            /** @description When the server started. */
            createdAt: string;
            /** @description The same. */
            updatedAt: string;
        };
        /** @description The providers that the server is configured for. */
        Providers: {
            /** @description The providers. */
            providers: components["schemas"]["Provider"][];
        };
        /** @description What purging a revision did. */
        Purge: {
            /** @description How many runs had seen it. */
            redactedRuns: number;
            /** @description Its files that other revisions still hold, each with their numbers. Purge those too if the secret is in one. */
            keptFiles: {
                [key: string]: number[];
            };
        };
        /** @description Who may install a project's skills. */
        Registry: {
            /** @description Whether anyone may, without a key. */
            public: boolean;
        };
        /** @description One request's work. */
        Run: {
            /** @description Its id. */
            id: string;
            /** @description The agent. */
            agentId: string;
            /**
             * Format: int32
             * @description The agent's version.
             */
            agentVersion: number;
            /** @description The model that answered. */
            model: string;
            /** @description `completed`, `failed` or `cancelled`. */
            status: string;
            /** @description Why it failed. */
            error?: string | null;
            /**
             * Format: int64
             * @description What the model read, over all its calls.
             */
            inputTokens: number;
            /**
             * Format: int64
             * @description What it wrote.
             */
            outputTokens: number;
            /** @description The skills whose descriptions it saw. */
            skillsShown: components["schemas"]["SkillUse"][];
            /** @description The skills whose instructions or files it read. */
            skillsLoaded: components["schemas"]["SkillUse"][];
            /** @description Your own data. */
            metadata: Record<string, unknown>;
            /** @description When it began. */
            createdAt: string;
            /** @description When it ended. */
            finishedAt: string;
            /** @description All its messages. Lists leave them out. */
            messages?: Record<string, unknown>[] | null;
        };
        /** @description An eval's result. */
        Score: {
            /** @description Its id. */
            id: string;
            /**
             * Format: int32
             * @description The revision that was tested.
             */
            revision: number;
            /** @description `triggers`, `search_rank` or `outcomes`. */
            measure: string;
            /** @description The model that was tested. */
            model?: string | null;
            /**
             * Format: double
             * @description From 0 to 1.
             */
            passRate: number;
            /**
             * Format: double
             * @description The same without the skill.
             */
            baselinePassRate?: number | null;
            /** @description The number of runs behind it. */
            samples: number;
            /** @description When it was stored. */
            createdAt: string;
        };
        /** @description Which project skills an agent sees: any that one of these parts selects. */
        Selection: {
            /**
             * @description Every one.
             * @default false
             */
            all?: boolean;
            /**
             * @description Those with any of these tags.
             * @default []
             */
            tags?: string[];
            /**
             * @description These.
             * @default []
             */
            named?: components["schemas"]["NamedSkill"][];
        };
        /** @description A skill, at one of its revisions. */
        Skill: {
            /** @description Its id. */
            id: string;
            /** @description Its project. */
            tenantId: string;
            /** @description The agent that it belongs to, or null if it is the project's. */
            agentId?: string | null;
            /** @description Its name. */
            name: string;
            /** @description What it does and when to use it. */
            description: string;
            /** @description Its frontmatter's `metadata`. */
            metadata?: {
                [key: string]: string;
            } | null;
            /** @description Its tags. */
            tags: string[];
            /** @description Whether it is hidden from agents. */
            archived: boolean;
            /**
             * Format: int32
             * @description Which save this is, from 1. The `ETag` is this number.
             */
            revision: number;
            /** @description The digest of this revision's files. */
            digest: string;
            /** @description About what its instructions cost once loaded. */
            bodyTokens: number;
            /** @description When the skill was made. */
            createdAt: string;
            /** @description When it last changed. */
            updatedAt: string;
            /** @description When this revision was saved. */
            revisionCreatedAt: string;
            /** @description Its files. Lists leave them out. */
            files?: components["schemas"]["SkillFile"][] | null;
            /** @description After an upload, what the archive held that is no part of a skill. */
            leftOut?: string[] | null;
        };
        /** @description One file of a skill. */
        SkillFile: {
            /** @description Its path. */
            path: string;
            /**
             * Format: int64
             * @description Its length.
             */
            sizeBytes: number;
            /** @description Its SHA-256. */
            digest: string;
            /** @description Whether it has an executable bit. */
            executable: boolean;
        };
        /** @description One revision of one skill. */
        SkillUse: {
            /** @description The skill. */
            id: string;
            /** @description The name that it had. */
            name: string;
            /**
             * Format: int32
             * @description The revision.
             */
            revision: number;
        };
        /** @description An archive that holds one skill. */
        Upload: {
            /** @description `zip`, `tar` or `tar.gz`. The format is told from the bytes in any case. */
            type?: string | null;
            /**
             * Format: binary
             * @description The archive.
             */
            file: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    list_agents: {
        parameters: {
            query?: {
                cursor?: string;
                limit?: number;
                userId?: string;
                workspaceId?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Agent"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    create_agent: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgentChange"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Agent"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    get_agent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Agent"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    update_agent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AgentChange"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Agent"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    delete_agent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_get_catalog: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_CatalogEntry"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    disable_agent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Agent"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    enable_agent: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Agent"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    generate: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Generation"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_list_skills: {
        parameters: {
            query?: {
                cursor?: string;
                limit?: number;
                /** @description List the archived skills instead. */
                archived?: boolean;
            };
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_create_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewSkill"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_search_skills: {
        parameters: {
            query: {
                query: string;
                limit?: number;
            };
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Match"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_upload_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": components["schemas"]["Upload"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_get_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_delete_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_archive_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_clone_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Named"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_copy_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Copies"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_CopyResult"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_download_skill: {
        parameters: {
            query?: {
                /** @description The default is the latest. */
                revision?: number;
            };
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/zip": unknown;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_get_file: {
        parameters: {
            query: {
                path: string;
                /** @description The default is the latest. */
                revision?: number;
            };
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": unknown;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_put_file: {
        parameters: {
            query: {
                path: string;
                /** @description The default is to keep the bit as it is. */
                executable?: boolean;
            };
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/octet-stream": unknown;
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_delete_file: {
        parameters: {
            query: {
                path: string;
            };
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_list_revisions: {
        parameters: {
            query?: {
                cursor?: string;
                limit?: number;
            };
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_get_revision: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
                number: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_purge_revision: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
                number: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Purge"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_restore_revision: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
                number: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_list_scores: {
        parameters: {
            query?: {
                cursor?: string;
                limit?: number;
            };
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Score"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_unarchive_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    agent_replace_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                skillId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": components["schemas"]["Upload"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    list_versions: {
        parameters: {
            query?: {
                cursor?: string;
                limit?: number;
            };
            header?: never;
            path: {
                agentId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Agent"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    get_version: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                number: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Agent"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    restore_version: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                agentId: string;
                number: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Agent"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    get_catalog: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_CatalogEntry"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    chat_completions: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    list_import_states: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_ImportState"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    import_skills: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Import"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_ImportResult"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    list_keys: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Key"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    create_key: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewKey"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Key"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    revoke_key: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                keyId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    list_models: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    list_projects: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Project"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    create_project: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Named"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Project"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    delete_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                projectId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    list_providers: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Providers"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    get_registry: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Registry"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    set_registry: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Registry"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Registry"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    list_runs: {
        parameters: {
            query?: {
                cursor?: string;
                limit?: number;
                agentId?: string;
                /** @description Only the runs that loaded this skill. */
                skillId?: string;
                /** @description `completed`, `failed` or `cancelled`. */
                status?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Run"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    get_run: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                runId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Run"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    delete_run: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                runId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    add_score: {
        parameters: {
            query?: {
                /** @description Only check that the server has the revision. */
                dryRun?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewScore"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Score"];
                };
            };
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    list_skills: {
        parameters: {
            query?: {
                cursor?: string;
                limit?: number;
                /** @description List the archived skills instead. */
                archived?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    create_skill: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewSkill"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    search_skills: {
        parameters: {
            query: {
                query: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Match"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    upload_skill: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": components["schemas"]["Upload"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    get_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    delete_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description No Content */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    archive_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    clone_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Named"];
            };
        };
        responses: {
            /** @description Created */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    copy_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Copies"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_CopyResult"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    download_skill: {
        parameters: {
            query?: {
                /** @description The default is the latest. */
                revision?: number;
            };
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/zip": unknown;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    get_file: {
        parameters: {
            query: {
                path: string;
                /** @description The default is the latest. */
                revision?: number;
            };
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": unknown;
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    put_file: {
        parameters: {
            query: {
                path: string;
                /** @description The default is to keep the bit as it is. */
                executable?: boolean;
            };
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/octet-stream": unknown;
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    delete_file: {
        parameters: {
            query: {
                path: string;
            };
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    list_revisions: {
        parameters: {
            query?: {
                cursor?: string;
                limit?: number;
            };
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    get_revision: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
                number: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    purge_revision: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
                number: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Purge"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    restore_revision: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
                number: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    list_scores: {
        parameters: {
            query?: {
                cursor?: string;
                limit?: number;
            };
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Score"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    unarchive_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
    replace_skill: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                skillId: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": components["schemas"]["Upload"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Skill"];
                };
            };
            /** @description A failure */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorEnvelope"];
                };
            };
        };
    };
}
