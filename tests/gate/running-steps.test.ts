import { stepStories } from './step-stories.js';

stepStories('none');
